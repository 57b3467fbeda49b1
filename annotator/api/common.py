"""What the endpoints share."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from annotator import access
from annotator.models import Member, Role
from annotator.queries.codebook import ProjectCodes
from annotator.views.pages import user_of


def member_for(request: Request, project_id: int, role: Role = Role.CODER) -> Member:
    return access.member_of(user_of(request), project_id, role)


def valid(shape: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def named_ids(member: Member, asked: dict[str, Any], codes: ProjectCodes | None = None) -> dict[str, Any]:
    """The ids of the `code` and `coder` to filter by. No row has the id 0, so an unknown name finds none."""
    ids: dict[str, Any] = {"code": None, "coder": None}
    if "code" in asked:
        ids["code"] = (codes or ProjectCodes(member.project_id)).ids.get(asked["code"], 0)
    if "coder" in asked:
        ids["coder"] = dict(member.project.members.values_list("name", "pk")).get(asked["coder"], 0)
    return ids
