"""Importing sessions, at once or after a preview, and adding their metadata and recordings."""

from dataclasses import asdict, replace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import access
from annotator.actions import importing, metadata, recordings, uploads
from annotator.api.common import member_for, valid
from annotator.formats.choices import GROUPINGS, MASKS, MEANINGS, ROLE_CHOICES, Choices
from annotator.formats.reading import File
from annotator.models import Member, Role, Upload
from modelsvc.errors import UserError


def _words(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


def _pairs(values: dict[str, str], help_text: str) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.ChoiceField(list(values)), required=False, help_text=help_text
    )


class ChoicesSerializer(serializers.Serializer):
    group = serializers.ChoiceField(list(GROUPINGS), required=False)
    unfold = serializers.BooleanField(required=False, help_text="Make messages of earlier, quoted emails.")
    columns = _pairs(MEANINGS, "By heading. In a form, send `columns.HEADING=MEANING`.")
    roles = _pairs(ROLE_CHOICES, "By speaker or email address. In a form, send `roles.SPEAKER=ROLE`.")
    leave_out = _words("Files, as a problem names them.")
    mask = serializers.ChoiceField(MASKS, required=False, help_text="By default, `mail`.")
    terms = _words("Masked in every file.")
    keep = _words("Never masked.")
    find_names = serializers.BooleanField(required=False, help_text="Use the name model. Uploads only.")
    include_erased = serializers.BooleanField(required=False, help_text="Bring back erased sessions.")


class FilesSerializer(ChoicesSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class SheetSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)


class RecordingsSerializer(serializers.Serializer):
    files = serializers.ListField(
        child=serializers.FileField(), min_length=1, help_text="Each named after its session's id."
    )


def _sent(request: Request) -> tuple[list[File], Choices]:
    asked = valid(FilesSerializer, request.data)
    return [(each.name, each.file) for each in asked.pop("files")], Choices(**asked)


def _upload(request: Request, project_id: int, upload_id: int) -> tuple[Member, Upload]:
    member = member_for(request, project_id, Role.ADMIN)
    return member, access.in_project(member, Upload, upload_id)


def _described(upload: Upload) -> dict[str, Any]:
    job = upload.job
    return {
        "id": upload.pk,
        "job": {name: getattr(job, name) for name in ("id", "kind", "state", "progress", "error")},
        "choices": None if upload.is_imported else asdict(uploads.choices_of(upload)),
        "preview": uploads.preview_of(upload),
        "imported": job.result if upload.is_imported else None,
    }


@extend_schema(tags=["importing"])
class Import(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Import files at once: all or nothing", request=FilesSerializer, responses=dict)
    def post(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        files, choices = _sent(request)
        if choices.find_names:
            raise UserError("The name model runs in a worker. Send the files to uploads/, then confirm them.")
        return Response(asdict(importing.import_files(project, files, choices)))


@extend_schema(tags=["importing"])
class Uploads(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Upload files for a preview", request=FilesSerializer, responses={202: dict})
    def post(self, request: Request, project_id: int) -> Response:
        member = member_for(request, project_id, Role.ADMIN)
        return Response(_described(uploads.create(member, *_sent(request))), 202)


@extend_schema(tags=["importing"])
class UploadDetail(APIView):
    @extend_schema(summary="An upload's progress, preview or result", responses=dict)
    def get(self, request: Request, project_id: int, upload_id: int) -> Response:
        _, upload = _upload(request, project_id, upload_id)
        uploads.touch(upload)
        return Response(_described(upload))

    @extend_schema(
        summary="Change choices, and preview again", request=ChoicesSerializer, responses={202: dict}
    )
    def patch(self, request: Request, project_id: int, upload_id: int) -> Response:
        member, upload = _upload(request, project_id, upload_id)
        asked = {
            name: value
            for name, value in valid(ChoicesSerializer, request.data).items()
            if name in request.data
        }
        uploads.choose(member, upload, replace(uploads.choices_of(upload), **asked))
        return Response(_described(upload), 202)

    @extend_schema(summary="Delete the uploaded files", responses={204: None})
    def delete(self, request: Request, project_id: int, upload_id: int) -> Response:
        uploads.discard(_upload(request, project_id, upload_id)[1])
        return Response(status=204)


@extend_schema(tags=["importing"])
class Confirm(APIView):
    @extend_schema(summary="Import an upload as it was previewed", request=None, responses={202: dict})
    def post(self, request: Request, project_id: int, upload_id: int) -> Response:
        member, upload = _upload(request, project_id, upload_id)
        uploads.confirm(member, upload)
        return Response(_described(upload), 202)


@extend_schema(tags=["importing"])
class Metadata(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Add a sheet of metadata, by session id", request=SheetSerializer, responses=dict)
    def post(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        sheet = valid(SheetSerializer, request.data)["file"]
        return Response(asdict(metadata.add_sheet(project, sheet.name, sheet.file)))


@extend_schema(tags=["importing"])
class Recordings(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="Attach recordings, by their names", request=RecordingsSerializer, responses=dict)
    def post(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        files = valid(RecordingsSerializer, request.data)["files"]
        return Response(recordings.attach_by_name(project, files)._asdict())
