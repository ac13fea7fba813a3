"""Widgets and charts for the pages. The only part that imports Streamlit."""
