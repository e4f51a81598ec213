"""The exceptions that the kit raises on purpose."""


class InputError(ValueError):
    """Something that the user supplied is wrong; the message says what, and how to mend it."""


class InputTypeError(InputError, TypeError):
    """A table holds something that is no number at all."""


class NotFittedError(InputError, AttributeError):
    """A model was used before `fit`."""


class DownloadError(OSError):
    """A data set is not on this computer and could not be fetched."""
