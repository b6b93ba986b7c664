"""Check what a user wrote against a pydantic model, and say what is wrong and where."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from social_force_nav.config.spelling import canonical, shown, suggestion

Model = TypeVar("Model", bound=BaseModel)

_CHOICE_ERRORS = ("literal_error", "enum")
_SHAPES = {
    "dict_type": "a set of `key: value` entries",
    "model_type": "a set of `key: value` entries",
    "list_type": "a list, such as [1, 2]",
    "tuple_type": "a list, such as [1, 2]",
    "float_parsing": "a number, such as 1.5, with no unit",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
}


def validate(entries: dict[str, Any], model: type[Model]) -> Model:
    """Like `model.model_validate`, with one readable error."""
    while True:
        try:
            return model.model_validate(entries)
        except ValidationError as error:
            faults = error.errors(include_url=False)
        if not sum(_respell(entries, fault) for fault in faults):
            # A misspelt key also makes the right one go missing; name the cause.
            first = min(faults, key=lambda fault: fault["type"] != "extra_forbidden")
            raise ValueError(_explain(first, model))


def _respell(entries: Any, fault: ErrorDetails) -> bool:
    """Give a refused choice its canonical spelling; False if that changes nothing."""
    word = fault["input"]
    if fault["type"] not in _CHOICE_ERRORS or not isinstance(word, str) or word == canonical(word):
        return False
    *parents, last = fault["loc"]
    try:
        for step in parents:
            entries = entries[step]
        entries[last] = canonical(word)
    except (LookupError, TypeError):
        return False
    return True


def _explain(fault: ErrorDetails, model: type[BaseModel]) -> str:
    steps, kind = fault["loc"], fault["type"]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]
    value = "empty" if fault["input"] is None else shown(fault["input"])
    if kind == "extra_forbidden":
        return f"{place} is not a known key; {suggestion(str(steps[-1]), _keys(model, steps[:-1]))}"
    if kind == "missing":
        return f"{place} is missing; add it"
    if kind == "value_error":
        return f"{place}: {fault['ctx']['error']}".removeprefix(": ")
    if kind in _SHAPES:
        return f"{place} is {value}, but must be {_SHAPES[kind]}"
    _, should, rule = fault["msg"].replace(" after validation", "").partition(" should ")
    return f"{place} is {value}, but must {rule}" if should else f"{place}: {fault['msg']}"


def _keys(model: type[BaseModel], steps: tuple[int | str, ...]) -> list[str]:
    """The keys allowed at the end of a path."""
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    for index, step in enumerate(steps):
        if step in fields and (inner := _model_in(fields[str(step)].annotation)):
            return _keys(inner, steps[index + 1 :])
    return list(fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_model_in, arguments)), None)
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation if is_model else None
