"""A stand-in for Label Studio Enterprise: Django settings that are added to a real Community server.

The background import is the server's own code, which every other edition runs. Roles, workspaces and project
members follow the SDK's requests and types. It has not been held against Enterprise.
"""

import json
import re

from django.conf import settings
from django.http import JsonResponse

ROLES, MEMBERS, WORKSPACES, OPEN, WAITED = {}, set(), [], set(), set()
FAILURES = []
"""For the next imports. With no worker, the server itself would fail the request and not the job."""


def enterprise(respond):
    settings.VERSION_EDITION = "Enterprise"

    def answer(request):
        if not request.path.startswith("/api/"):
            return respond(request)
        by_token = "Authorization" in request.headers
        role = ROLES.get("token", "OW") if by_token else ROLES.get(request.user.id, "NO")
        body = json.loads(request.body or "{}") if request.content_type == "application/json" else {}
        if reply := _refusal(request, role) or _own_endpoint(request, role, body):
            return reply
        response = respond(request)
        if request.path == "/api/projects/" and body.get("is_published") and body.get("workspace"):
            OPEN.add(json.loads(response.content)["id"])
        if request.path.endswith("/whoami"):
            membership = {"organization_membership": {"role": role}}
            return JsonResponse(json.loads(response.content) | membership)
        if request.path == "/api/version/":
            return JsonResponse(json.loads(response.content) | {"edition": "Enterprise"})
        if "/imports/" in request.path and FAILURES:
            return JsonResponse({"status": "failed", "error": FAILURES.pop()})
        if "/imports/" in request.path and request.path not in WAITED:
            WAITED.add(request.path)  # with no worker it has ended already, so the first answer is held back
            return JsonResponse({"status": "in_progress", "task_count": None, "file_upload_ids": []})
        return response

    return answer


def _refusal(request, role):
    if role == "NO":
        return JsonResponse({"detail": "Your account is not activated."}, status=403)
    project = re.match(r"/api/projects/(\d+)", request.path)
    if project and role not in ("OW", "AD"):
        number = int(project[1])
        if number not in OPEN or (number, request.user.id) not in MEMBERS:
            return JsonResponse({"detail": "Not found."}, status=404)
    return None


def _own_endpoint(request, role, body):
    if request.path == "/api/stand-in/role":
        ROLES["token"] = body["role"]
    elif request.path == "/api/stand-in/failure":
        FAILURES.append(body["error"])
    elif request.method == "PATCH" and request.path == "/api/organizations/1/memberships":
        if role not in ("OW", "AD"):
            return JsonResponse({"detail": "You do not have permission."}, status=403)
        ROLES[body["user_id"]] = body["role"]
    elif project := re.fullmatch(r"/api/projects/(\d+)/members/", request.path):
        MEMBERS.add((int(project[1]), body["user"]))
    elif request.path == "/api/workspaces/":
        if request.method == "GET":
            return JsonResponse(WORKSPACES, safe=False)
        body["id"] = len(WORKSPACES) + 1
        WORKSPACES.append(body)
    else:
        return None
    return JsonResponse(body)
