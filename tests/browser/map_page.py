"""The Map page, driven with the mouse."""

import re

from playwright.sync_api import expect

_DRAWN = """() => {
    const plot = document.querySelector('.js-plotly-plot');
    const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
    return plot._fullData.map(trace => ({
        name: trace.name,
        points: Array.from(trace.x ?? [], (x, i) => ({
            id: trace.customdata?.[i], text: trace.text?.[i], x, y: trace.y[i],
            left: box.left + xaxis._offset + xaxis.l2p(x),
            top: box.top + yaxis._offset + yaxis.l2p(trace.y[i]),
        })),
    }));
}"""


class MapPage:
    def __init__(self, tab):
        self.tab, self.page = tab, tab.page

    def open(self, **params):
        self.tab.open("map", **params)
        self.page.locator(".js-plotly-plot .annotation, .js-plotly-plot .point").first.wait_for()
        self.tab.settle()
        return self

    def choose(self, name):
        self.tab.click(self.page.get_by_role("radio", name=name, exact=True))

    def traces(self):
        self.page.locator(".js-plotly-plot .main-svg").first.wait_for()
        return {trace["name"]: trace["points"] for trace in self.page.evaluate(_DRAWN)}

    def points(self):
        return {p["id"]: p for own in self.traces().values() for p in own if p["id"]}

    def expect_count(self, count):
        expect(self.page.get_by_text(f"{count}. Distances in the picture")).to_be_visible()
        self.tab.settle()

    def click_point(self, point_id):
        [point] = self._find([point_id])
        self.page.mouse.move(point["left"], point["top"])
        self.page.locator(".hovertext").wait_for()
        self.page.mouse.click(point["left"], point["top"])
        self.page.get_by_role("link", name=re.compile("Open in Review|From: ")).wait_for()
        self.tab.settle()

    def lasso_around(self, ids, margin=8):
        self.choose("Lasso")
        self.page.locator(".nsewdrag.cursor-crosshair, .draglayer.cursor-crosshair").wait_for()
        points = self._find(ids)
        xs, ys = [p["left"] for p in points], [p["top"] for p in points]
        left, right, top, low = (
            min(xs) - margin,
            max(xs) + margin,
            min(ys) - margin,
            max(ys) + margin,
        )
        self.page.mouse.move(left, top)
        self.page.mouse.down()
        for corner in ((right, top), (right, low), (left, low), (left, top + 1)):
            self.page.mouse.move(*corner, steps=2)
        self.page.mouse.up()
        self.page.get_by_text("selected. Untick").wait_for()
        self.tab.settle()

    def act(self, verb):
        self.tab.click(verb)
        expect(self.page.get_by_role("button", name="Undo").first).to_be_enabled()
        self.tab.settle()

    def undo(self):
        self.tab.click("Undo")
        self.page.locator("button:enabled", has_text="Undo").first.wait_for(state="detached")
        self.tab.settle()

    def _find(self, ids):
        script = f"ids => ({_DRAWN})().flatMap(t => t.points).filter(p => ids.includes(p.id))"
        return self.page.evaluate(script, ids)
