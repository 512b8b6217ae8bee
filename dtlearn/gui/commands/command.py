"""A command: an action with a label, shortcuts and a menu path."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dtlearn.gui.widgets.basic import MenuEntry

KEY_NAMES = {
    **{"Next": "Page Down", "Prior": "Page Up", "space": "Space", "Control": "Ctrl", "Command": "Cmd"},
    **{"plus": "+", "equal": "=", "minus": "−", "bracketleft": "[", "bracketright": "]"},
    **{"comma": ",", "period": ".", "Return": "Enter"},
}


class Command(NamedTuple):
    label: str
    keys: str  # Tk's names, with spaces between the alternatives
    action: Callable[[], object]
    menu: str = ""  # "File/save": a menu and one of its groups in `menu_bar.MENU_GROUPS`
    is_checked: Callable[[], bool] = lambda: False
    is_enabled: Callable[[], bool] = lambda: True  # in the menu; the shortcut always calls `action`
    get_submenu: Callable[[], Sequence[MenuEntry]] | None = None  # replaces `action` in the menu

    @property
    def key_names(self) -> list[str]:
        def format_key(part: str) -> str:
            return KEY_NAMES.get(part, part.upper() if len(part) == 1 else part)

        return ["+".join(map(format_key, key.split("-"))) for key in self.keys.split()]

    @property
    def entry(self) -> MenuEntry:
        if self.get_submenu:
            return MenuEntry(self.label.removesuffix("…"), submenu=self.get_submenu())
        action = self.action if self.is_enabled() else None
        return MenuEntry(self.label, action, "".join(self.key_names[:1]), self.is_checked())


def create_submenu(label: str, menu: str, get_entries: Callable[[], Sequence[MenuEntry]]) -> Command:
    """Return a command that is only a submenu. It is disabled while `get_entries` returns none."""
    return Command(label, "", lambda: None, menu, get_submenu=get_entries)
