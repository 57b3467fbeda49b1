"""Training, experiments, online tagging and the jobs behind them."""

from dataclasses import replace

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import access
from annotator.actions import jobs, projects, proposing, tagging, training, versioning
from annotator.api.common import member_for, valid
from annotator.models import Experiment, Job, ModelVersion, Project, Role
from annotator.queries.versions import describe, proposing_now
from annotator.views.pages import user_of
from modelsvc.corpus import ROLES
from modelsvc.experiments.plan import Plan
from modelsvc.methods import AUTO, SEGMENTERS, TAGGERS


class JobSerializer(serializers.ModelSerializer):
    seconds_left = serializers.FloatField(allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "step", "seconds_left", "result", "error"]


class ExperimentSerializer(serializers.ModelSerializer):
    job = JobSerializer()

    class Meta:
        model = Experiment
        fields = ["id", "job", "plan", "result"]


class TrainingSerializer(serializers.Serializer):
    segmenter = serializers.ChoiceField([AUTO, *SEGMENTERS, training.NONE], default=AUTO)
    tagger = serializers.ChoiceField([AUTO, *TAGGERS, training.NONE], default=AUTO)
    seed = serializers.IntegerField(default=0)
    encoder = serializers.ChoiceField(
        settings.ENCODERS, default=settings.ENCODER, help_text="One of those that the site's operator lists."
    )


class LearningSerializer(serializers.Serializer):
    queue_order = serializers.ChoiceField(Project.QueueOrder.choices, required=False)
    retrain_every = serializers.IntegerField(
        min_value=0, max_value=training.MOST_BETWEEN_TRAININGS, required=False, help_text="0 is never."
    )


class UtteranceSerializer(serializers.Serializer):
    speaker = serializers.CharField(max_length=150)
    text = serializers.CharField(max_length=100_000)
    role = serializers.ChoiceField(ROLES, required=False, allow_null=True)
    code = serializers.CharField(
        required=False, allow_null=True, help_text="If known. Otherwise it is predicted."
    )


class ConversationSerializer(serializers.Serializer):
    utterances = serializers.ListField(child=UtteranceSerializer(), min_length=1, max_length=5000)


@extend_schema(tags=["models"])
class Train(APIView):
    @extend_schema(summary="Queue a training", request=TrainingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        asked = valid(TrainingSerializer, request.data)
        halves = training.named_settings(asked["segmenter"], asked["tagger"], asked["encoder"])
        job = training.request_training(project, user_of(request), *halves, asked["seed"], asked["encoder"])
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["models"])
class Versions(APIView):
    @extend_schema(summary="Model versions, with their settings and scores", responses=list[dict])
    def get(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        versions = project.versions.select_related("segmenter", "tagger").order_by("number")
        return Response([describe(version) for version in versions])


@extend_schema(tags=["models"])
class UseVersion(APIView):
    @extend_schema(summary="Put a version into use", request=None, responses={204: None})
    def post(self, request: Request, project_id: int, version_id: int) -> Response:
        member = member_for(request, project_id, Role.ADMIN)
        versioning.use_version(member.project, access.in_project(member, ModelVersion, version_id))
        return Response(status=204)


@extend_schema(tags=["models"])
class UseStarters(APIView):
    @extend_schema(summary="Go back to the starters", request=None, responses={204: None})
    def post(self, request: Request, project_id: int) -> Response:
        versioning.use_version(member_for(request, project_id, Role.ADMIN).project, None)
        return Response(status=204)


@extend_schema(tags=["models"])
class Proposals(APIView):
    @extend_schema(summary="What is proposing, the queue's order and when it retrains", responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        return Response({**LearningSerializer(project).data, **proposing_now(project)})

    @extend_schema(
        summary="Change the order, or when it retrains", request=LearningSerializer, responses=dict
    )
    def patch(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        projects.set_learning(
            project, **LearningSerializer(project).data | valid(LearningSerializer, request.data)
        )
        return self.get(request, project_id)

    @extend_schema(
        summary="Refresh every waiting session's proposal", request=None, responses={202: JobSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        job = proposing.refresh_all(member_for(request, project_id, Role.ADMIN).project)
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["models"])
class Tag(APIView):
    @extend_schema(
        summary="Tag the last utterance from those before it", request=ConversationSerializer, responses=dict
    )
    def post(self, request: Request, project_id: int) -> Response:
        # Not for coders: the model could tell them what it learned from another coder's work.
        project = member_for(request, project_id, Role.REVIEWER).project
        try:
            return Response(tagging.tag(project, valid(ConversationSerializer, request.data)["utterances"]))
        except tagging.NoAnswer:
            return Response({"detail": "No worker is free to answer. Try again."}, status=503)


@extend_schema(tags=["models"])
class Experiments(APIView):
    @extend_schema(
        summary="Queue an experiment from a plan", request=dict, responses={202: ExperimentSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        project = member_for(request, project_id, Role.ADMIN).project
        plan = replace(Plan.from_json(request.data), encoder=settings.ENCODER)
        experiment = training.request_experiment(project, user_of(request), plan)
        return Response(ExperimentSerializer(experiment).data, status=202)


@extend_schema(tags=["models"])
class ExperimentDetail(APIView):
    @extend_schema(summary="An experiment, with its result once it is done", responses=ExperimentSerializer)
    def get(self, request: Request, project_id: int, experiment_id: int) -> Response:
        member = member_for(request, project_id, Role.ADMIN)
        return Response(ExperimentSerializer(access.in_project(member, Experiment, experiment_id)).data)


@extend_schema(tags=["models"])
class JobDetail(APIView):
    @extend_schema(summary="A job's progress", responses=JobSerializer)
    def get(self, request: Request, project_id: int, job_id: int) -> Response:
        member = member_for(request, project_id, Role.ADMIN)
        return Response(JobSerializer(access.in_project(member, Job, job_id)).data)

    @extend_schema(summary="Cancel a job", responses={204: None})
    def delete(self, request: Request, project_id: int, job_id: int) -> Response:
        jobs.cancel(access.in_project(member_for(request, project_id, Role.ADMIN), Job, job_id))
        return Response(status=204)
