"""Which requests to CVAT the gateway refuses."""

from goldseed.gold.traffic import Ban
from goldseed.seeders.gateway import ID, WRITE, Rule

RULES = (
    Rule(Ban.TOKEN, "/api/auth/access_tokens", WRITE),
    Rule(Ban.TOKEN_PAGE, "/api/auth/access_tokens"),
    Rule(Ban.IMPORT, f"/api/(jobs|tasks)/{ID}/annotations", "POST"),
    Rule(Ban.IMPORT, f"/api/(jobs|tasks)/{ID}/annotations/.", WRITE),  # the parts of a large upload
    Rule(Ban.IMPORT, f"/api/projects/{ID}/dataset(?!/export/?$)", WRITE),
    Rule(Ban.IMPORT, "/api/(projects|tasks)/backup", WRITE),
    Rule(Ban.AUTO_ANNOTATION, "/api/lambda", WRITE),
    Rule(Ban.STORAGE, "/api/cloudstorages", WRITE),
    Rule(Ban.CONSOLE, "/(api/swagger|api/docs|admin|django-rq)"),
)
