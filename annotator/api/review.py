"""The review list."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.actions import reviewing
from annotator.api.common import member_for, named_ids, valid
from annotator.api.learning import JobSerializer
from annotator.api.sessions import Pages
from annotator.models import Role
from annotator.queries import review
from annotator.queries.codebook import ProjectCodes
from annotator.views.review import one, visible


class ReviewFilterSerializer(serializers.Serializer):
    code = serializers.CharField(required=False, help_text="The coder's or the model's, or a code above it.")
    coder = serializers.CharField(required=False)
    dismissed = serializers.BooleanField(default=False)
    page = serializers.IntegerField(required=False)


class JudgementSerializer(serializers.Serializer):
    dismissed = serializers.BooleanField()


class EntrySerializer(serializers.Serializer):
    id = serializers.IntegerField(source="row.pk")
    session = serializers.CharField(source="coding.session.name")
    coding = serializers.IntegerField(source="coding.pk")
    coder = serializers.CharField(source="coding.member.name")
    message = serializers.IntegerField(source="row.message")
    start = serializers.IntegerField(source="row.start")
    end = serializers.IntegerField(source="row.end")
    speaker = serializers.CharField()
    text = serializers.CharField()
    before = serializers.CharField()
    coded = serializers.CharField(source="coded.code")
    proposed = serializers.CharField(source="proposed.code")
    probability = serializers.FloatField(source="row.chance")


@extend_schema(tags=["review"])
class ReviewList(APIView):
    @extend_schema(
        summary="Submitted segments that a model would code otherwise, and the last check",
        parameters=[ReviewFilterSerializer],
        responses=dict,
    )
    def get(self, request: Request, project_id: int) -> Response:
        member, codes = member_for(request, project_id, Role.REVIEWER), ProjectCodes(project_id)
        asked = valid(ReviewFilterSerializer, request.query_params)
        ids = named_ids(member, asked, codes)
        pages = Pages()
        rows = review.narrowed(visible(member, codes), codes, ids["code"], ids["coder"], asked["dismissed"])
        entries = review.entries(pages.paginate_queryset(rows, request) or [], codes)
        response = pages.get_paginated_response(EntrySerializer(entries, many=True).data)
        job = review.last_check(member.project)
        response.data["job"] = job and JobSerializer(job).data
        return response

    @extend_schema(summary="Check the submitted codings afresh", request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        job = reviewing.request_check(member_for(request, project_id, Role.REVIEWER).project)
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["review"])
class Judge(APIView):
    @extend_schema(
        summary="Dismiss an entry, or restore it",
        operation_id="projects_review_judge",
        request=JudgementSerializer,
        responses={204: None},
    )
    def post(self, request: Request, project_id: int, disagreement_id: int) -> Response:
        found = one(member_for(request, project_id, Role.REVIEWER), disagreement_id)
        reviewing.judge(found, valid(JudgementSerializer, request.data)["dismissed"])
        return Response(status=204)
