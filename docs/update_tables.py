"""Fill the manual's settings tables from the code: python docs/update_tables.py"""

import json
import pkgutil
import re
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from social_force_nav.datatypes.settings import bounds_of

TABLE = re.compile(r"(<!-- settings: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(page: str) -> str:
    return TABLE.sub(lambda mark: mark[1] + table(pkgutil.resolve_name(mark[2])) + mark[3], page)


def table(model: type[BaseModel]) -> str:
    rows = [
        f"| `{name}` | {default_of(field)} | {range_of(field)} | {field.description} |"
        for name, field in model.model_fields.items()
        if field.description
    ]
    return "\n".join(["| Name | Default | Range | Meaning |", "|---|---|---|---|", *rows, ""])


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default is None or isinstance(field.default, BaseModel):
        return ""
    return f"`{json.dumps(field.default, ensure_ascii=False)}`"


def range_of(field: FieldInfo) -> str:
    choices = ", ".join(f"`{choice}`" for choice in choices_in(field.annotation))
    return choices or bounds_of(field).replace(">=", "≥").replace("<=", "≤")


def choices_in(annotation: Any) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [choice for part in get_args(annotation) for choice in choices_in(part)]


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(with_tables(path.read_text("utf-8")), "utf-8")
