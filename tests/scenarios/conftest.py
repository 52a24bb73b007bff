from tests.gui.conftest import application, start_annsim

__all__ = ["application", "start_annsim"]
