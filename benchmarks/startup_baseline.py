"""The bare Streamlit page that `startup.py` compares with: one static scatter plot."""

import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Scatter(x=list(range(100)), y=list(range(100)), mode="markers")))
