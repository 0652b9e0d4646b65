"""The browser app. `abm serve` shows it as a Solara page; in Jupyter, display `App(scenario)`."""

from abm.app.widget import App

__all__ = ["App"]
