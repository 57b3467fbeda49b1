"""Projects and their codebooks."""

from dataclasses import asdict

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import access
from annotator.actions import accounts, codebook, projects
from annotator.api.common import member_for, valid
from annotator.formats.codebook import BUILT_IN
from annotator.models import Role
from annotator.queries import worklist
from annotator.queries.codebook import ProjectCodes
from annotator.views.pages import user_of
from annotator.views.team import link_to


class ProjectSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="project.pk")
    name = serializers.CharField(source="project.name")
    description = serializers.CharField(source="project.description")
    grain = serializers.CharField(source="project.grain")
    role = serializers.CharField(help_text="Yours.")


class NewProjectSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField(max_length=2000, allow_blank=True, default="")
    codebook = serializers.ChoiceField(list(BUILT_IN), required=False)


class CodebookFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class InvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, default=Role.CODER)


@extend_schema(tags=["projects"])
class Projects(APIView):
    @extend_schema(summary="Your projects", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(
            ProjectSerializer(access.memberships(user_of(request)).order_by("pk"), many=True).data
        )

    @extend_schema(
        summary="Create a project", request=NewProjectSerializer, responses={201: ProjectSerializer}
    )
    def post(self, request: Request) -> Response:
        access.require_project_creator(user_of(request))
        given = valid(NewProjectSerializer, request.data)
        with transaction.atomic():
            project = projects.create_project(user_of(request), given["name"], given["description"])
            if "codebook" in given:
                codebook.apply_built_in(project, given["codebook"])
        return Response(ProjectSerializer(member_for(request, project.pk)).data, status=201)


@extend_schema(tags=["projects"])
class ProjectDetail(APIView):
    @extend_schema(summary="A project, with counts of its sessions", responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        member = member_for(request, project_id)
        return Response({**ProjectSerializer(member).data, **worklist.progress(member.project)})


@extend_schema(tags=["projects"])
class Codebook(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(summary="The codes and rating scales", responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        return Response(asdict(ProjectCodes(member_for(request, project_id).project_id).as_codebook()))

    @extend_schema(summary="Add and update codes from a CSV", request=CodebookFileSerializer, responses=dict)
    def post(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        upload = valid(CodebookFileSerializer, request.data)["file"]
        codebook.apply_file(project, upload.name, upload)
        return self.get(request, project_id)


@extend_schema(tags=["projects"])
class Invitations(APIView):
    @extend_schema(summary="Make a link for one person", request=InvitationSerializer, responses={201: dict})
    def post(self, request: Request, project_id: int) -> Response:
        member = member_for(request, project_id, Role.ADMIN)
        role = valid(InvitationSerializer, request.data)["role"]
        token = accounts.invite(member.project, role, given_by=member.user)
        return Response({"link": link_to(request, "join", token)}, status=201)
