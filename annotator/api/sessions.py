"""Listing, searching and opening sessions."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import access
from annotator.actions import opening
from annotator.api.common import member_for, named_ids, valid
from annotator.models import Session
from annotator.queries import search, session_list


class ListingSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, help_text="Part of a session's name.")
    status = serializers.ChoiceField(list(session_list.STATUSES), required=False)
    page = serializers.IntegerField(required=False)


class SearchSerializer(serializers.Serializer):
    words = serializers.CharField(required=False, max_length=300)
    code = serializers.CharField(required=False, help_text="Also finds the codes under it.")
    speaker = serializers.CharField(required=False)
    coder = serializers.CharField(required=False)
    flagged = serializers.BooleanField(required=False)
    after = serializers.RegexField(search.CURSOR, required=False, help_text="The last page's `following`.")


class Pages(PageNumberPagination):
    page_size = 200


@extend_schema(tags=["sessions"])
class Sessions(APIView):
    @extend_schema(
        summary="Sessions, with the codings that you may see", parameters=[ListingSerializer], responses=dict
    )
    def get(self, request: Request, project_id: int) -> Response:
        member = member_for(request, project_id)
        asked = valid(ListingSerializer, request.query_params)
        pages = Pages()
        found = session_list.sessions(member, asked.get("name", ""), asked.get("status", ""))
        shown: list[Session] = pages.paginate_queryset(found, request) or []
        codings = session_list.codings_of(member, shown)
        return pages.get_paginated_response(
            [
                {
                    "id": session.pk,
                    "name": session.name,
                    "kind": session.kind,
                    "messages": session.message_count,
                    "words": session.word_count,
                    "codings": [
                        {"id": c.pk, "coder": c.member.name, "kind": c.kind, "submitted": c.submitted}
                        for c in codings[session.pk]
                    ],
                }
                for session in shown
            ]
        )


@extend_schema(tags=["sessions"])
class Search(APIView):
    @extend_schema(summary="Find segments", parameters=[SearchSerializer], responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        member = member_for(request, project_id)
        asked = valid(SearchSerializer, request.query_params)
        after = asked.pop("after", "")
        found = search.search(member, search.Criteria(**asked | named_ids(member, asked)), after)
        return Response({"hits": [_hit(hit) for hit in found.hits], "following": found.following})


def _hit(hit: search.Hit) -> dict[str, Any]:
    mark: Any = hit.mark or {}
    return {
        "session": hit.session.name,
        "message": hit.message,
        "start": hit.start,
        "speaker": hit.speaker,
        "text": hit.text,
        "coding": hit.coding and hit.coding.pk,
        "coder": hit.coding and hit.coding.member.name,
        "code": hit.code and hit.code.code,
        **{name: mark[name] for name in ("origin", "note", "flag") if name in mark},
    }


@extend_schema(tags=["coding"])
class Open(APIView):
    @extend_schema(summary="Start, or go back to, your coding of a session", request=None, responses=dict)
    def post(self, request: Request, project_id: int, session_id: int) -> Response:
        member = member_for(request, project_id)
        return Response(
            {"coding": opening.open_session(member, access.in_project(member, Session, session_id)).pk}
        )


@extend_schema(tags=["coding"])
class Next(APIView):
    @extend_schema(
        summary="Open your next session; `coding` is null if none waits", request=None, responses=dict
    )
    def post(self, request: Request, project_id: int) -> Response:
        coding = opening.open_next(member_for(request, project_id))
        return Response({"coding": coding and coding.pk})
