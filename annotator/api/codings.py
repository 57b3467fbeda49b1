"""What the editor talks to."""

from cachetools.func import ttl_cache
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import access
from annotator.actions import accounts, editing, opening, submitting, workers
from annotator.api.common import valid
from annotator.queries import editor, saving
from annotator.views.editor import full_document
from annotator.views.pages import user_of

LARGEST_BATCH = 500


class EditSerializer(serializers.Serializer):
    id = serializers.UUIDField(
        help_text="Made by the sender. An id that is already stored is not applied again."
    )
    target = serializers.RegexField(r"^(memo|ratings|0|[1-9][0-9]{0,6})$", help_text="Or a message's index.")
    value = serializers.JSONField(
        help_text="All of the message's segments, the memo, or ratings by scale id."
    )
    after = serializers.UUIDField(
        allow_null=True, help_text="The target's latest edit, as far as the sender knows."
    )
    reverts = serializers.UUIDField(required=False, allow_null=True)
    revision = serializers.IntegerField(required=False, help_text="Of the text that the edit was made on.")


class ForCodingSerializer(serializers.Serializer):
    key = serializers.UUIDField(default=None, help_text="The coding's. With another, the answer is 404.")


class EditBatchSerializer(ForCodingSerializer):
    edits = serializers.ListField(child=EditSerializer(), max_length=LARGEST_BATCH)


# Shared by all requests: building its fields costs more than checking a save with them.
EDIT_BATCH = EditBatchSerializer()
# A session takes longer to code than the proposals worker stays awake. Once a minute costs the saves nothing.
expect_submission = ttl_cache(ttl=60)(workers.wake_proposals)


class SubmissionSerializer(ForCodingSerializer):
    heads = serializers.DictField(
        child=serializers.CharField(), help_text="Each edited target's latest edit."
    )


@extend_schema(tags=["coding"])
class Document(APIView):
    @extend_schema(summary="A coding with its session and codebook", responses=dict)
    def get(self, request: Request, coding_id: int) -> Response:
        return Response(full_document(*access.coding(user_of(request), coding_id)))


@extend_schema(tags=["coding"])
class Edits(APIView):
    @extend_schema(summary="The edits of your coding, in order", responses=dict)
    def get(self, request: Request, coding_id: int) -> Response:
        return Response(editor.history(access.own_coding(user_of(request), coding_id)))

    @extend_schema(summary="Save edits", request=EditBatchSerializer, responses=dict)
    def post(self, request: Request, coding_id: int) -> Response:
        coding = access.own_coding(user_of(request), coding_id)
        batch = EDIT_BATCH.run_validation(request.data)
        access.require_key(coding, batch["key"])
        changes = [editing.Change(**edit) for edit in batch["edits"]]
        with saving.turn():
            outcome = editing.save_edits(coding, changes)
        expect_submission()
        return Response(vars(outcome))


@extend_schema(tags=["coding"])
class Submit(APIView):
    @extend_schema(
        summary="Submit your coding and open the next", request=SubmissionSerializer, responses=dict
    )
    def post(self, request: Request, coding_id: int) -> Response:
        coding = access.own_coding(user_of(request), coding_id)
        asked = valid(SubmissionSerializer, request.data)
        access.require_key(coding, asked["key"])
        try:
            submitting.submit(coding, asked["heads"])
        except submitting.OutOfDate:
            return Response({"detail": "The coding has edits that this page has not seen."}, status=409)
        if following := opening.open_after(coding):
            return Response({"next": reverse("editor", args=[following.pk])})
        return Response({"next": reverse("project", args=[coding.member.project_id])})


@extend_schema(exclude=True)
class Tour(APIView):
    def post(self, request: Request) -> Response:
        accounts.finish_tour(user_of(request))
        return Response(status=204)
