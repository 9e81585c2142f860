"""The causes that every kind of office file shares."""

from searchport.errors import PageError, PageFailure


def locked() -> PageError:
    return PageError(PageFailure.UNREADABLE, "the file is locked with a password")


def damaged() -> PageError:
    return PageError(PageFailure.UNREADABLE, "the file is damaged or cut short")
