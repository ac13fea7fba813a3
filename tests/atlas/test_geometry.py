import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.atlas.clusters import NO_CLUSTER, cluster_vectors
from legomem_core.atlas.crowds import thinned, within
from legomem_core.atlas.label_places import label_places
from legomem_core.atlas.labels import label_clusters
from legomem_core.atlas.neighbours import EXACT_UP_TO, near_duplicates, outliers
from legomem_core.atlas.projection import place, project
from legomem_core.atlas.word_vectors import word_vectors


def unit_length(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def blobs(*sizes, noise=0.07):
    random = np.random.default_rng(0)
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    return unit_length(np.eye(64)[kinds] + random.normal(0, noise, (len(kinds), 64))), kinds


@given(st.lists(st.sampled_from(["", "?", "a", "book a room", "会議を予約", "<b>"]), max_size=12))
def test_any_few_texts_get_places_of_their_own_and_labels(texts):
    vectors = word_vectors(texts)
    places, clusters = project(vectors), cluster_vectors(vectors)
    assert np.isfinite(places).all()
    assert len(np.unique(places.round(3), axis=0)) == len(clusters) == len(texts)
    labels = label_clusters(texts, clusters)
    assert labels.keys() == set(clusters) - {NO_CLUSTER}
    assert len(set(labels.values())) == len(labels)
    assert all(labels.values())


@pytest.mark.parametrize("scale", [1, 100])
def test_clusters_are_found_and_numbered_by_size(scale):
    vectors, kinds = blobs(12 * scale, 8 * scale, 5 * scale)
    assert cluster_vectors(vectors).tolist() == kinds.tolist()


def test_a_point_on_its_own_is_in_no_cluster():
    assert cluster_vectors(blobs(6, 5, 1)[0])[-1] == NO_CLUSTER


def test_the_picture_keeps_clusters_apart_and_a_query_lands_in_its_own():
    vectors, kinds = blobs(30, 30, 3)
    places = project(vectors[:-1])
    assert np.array_equal(places, project(vectors[:-1]))
    places = np.vstack([places, place(vectors[-1:], vectors[:-1], places)])
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 1e9 * np.eye(len(places))
    assert kinds[distances.argmin(axis=1)].tolist() == kinds.tolist()


@pytest.mark.parametrize("size", [50, EXACT_UP_TO])
def test_planted_duplicates_and_outliers_are_listed(size):
    vectors, _ = blobs(size, size // 2, 1)
    vectors[[7, 20]] = vectors[3]
    assert [sorted(group) for group in near_duplicates(vectors, 0.98)] == [[3, 7, 20]]
    assert outliers(vectors, 5)[0][0] == len(vectors) - 1


def test_a_chain_of_small_differences_is_not_one_group():
    angles = np.arange(8) * 0.25
    vectors = unit_length(np.column_stack([np.cos(angles), np.sin(angles)]))
    groups = near_duplicates(vectors, 0.95)
    assert [group.tolist() for group in groups] == [[0, 1], [2, 3], [4, 5], [6, 7]]


def test_among_equals_nothing_is_an_outlier():
    assert len(outliers(word_vectors(["same"] * 5), 5)[0]) == 0


def test_a_label_is_a_shared_phrase_without_its_particulars():
    texts = [
        "Hi! I'd like to cancel my flight to Rome, please.",
        "Please cancel my flight AB123.",
        "Can you cancel my flight on Friday?",
        "Send Ana the door code.",
        "Send Ana the door code today",
        "send ben@example.org the door code",
    ]
    labels = label_clusters(texts, np.repeat([0, 1], 3))
    assert labels == {0: "Cancel my flight", 1: "Send … the door code"}


def test_labels_cover_neither_each_other_nor_a_point():
    places = np.random.default_rng(0).uniform(0, 400, (40, 2))
    sizes = dict.fromkeys(range(40), (100, 20))
    found = label_places(places, np.arange(40), sizes, np.full(2, 400))
    centres = np.array([label.centre for label in found.values()])
    overlapping = np.all(abs(centres[:, None] - centres) < (100, 20), axis=2)
    assert overlapping.sum() == len(centres) > 10
    assert not np.all(abs(centres[:, None] - places) < (55, 15), axis=2).any()
    assert all((label.nearest == places[cluster]).all() for cluster, label in found.items())


def test_a_map_without_empty_room_is_labelled_all_the_same():
    places = np.random.default_rng(0).uniform(0, 400, (3000, 2))
    clusters = (places[:, 0] > 200).astype(int)
    assert len(label_places(places, clusters, {0: (90, 20), 1: (90, 20)}, np.full(2, 400))) == 2


def test_thinning_keeps_lone_points_and_small_groups():
    crowd = np.random.default_rng(0).normal(0, 6, (20_000, 2))
    places = np.vstack([crowd, [[48, -48]]])
    few, many = np.array([7]), np.setdiff1d(np.arange(len(places)), [7])
    kept = thinned(places, [many, few], 500)
    assert 250 < sum(map(len, kept)) <= 500
    assert 20_000 in kept[0]
    assert kept[1].tolist() == [7]
    assert thinned(places, [many[:500]], 500)[0].tolist() == many[:500].tolist()


def test_a_loop_encloses_nothing_in_its_bay():
    horseshoe = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], float)
    places = np.array([(0.5, 2), (1.5, 2), (2.5, 2), (1.5, 0.5), (4, 1), (-1, 1)])
    assert within(places, horseshoe).tolist() == [True, False, True, True, False, False]
