"""Which requests to Label Studio the gateway refuses."""

from goldseed.gold.traffic import Ban
from goldseed.seeders.gateway import ID, WRITE, Rule

_OTHER_PARAMETER = r"(?!id=)[a-z_]+=[^&; ]*"
_PLAIN_ACTION = rf"({_OTHER_PARAMETER}&)*id=(next_task|delete_\w+)(&{_OTHER_PARAMETER})*"
"""The table's actions that make no labels. A query that hides or repeats its id is not among them."""

RULES = (
    Rule(Ban.TOKEN, "/api/(token|current-user/reset-token|jwt)", WRITE),
    Rule(Ban.TOKEN_PAGE, "/api/(token|current-user/token)"),
    Rule(Ban.IMPORT, f"/api/projects/{ID}/(import|reimport|tasks)", "POST"),
    Rule(Ban.IMPORT, "/api/tasks/?$", "POST"),
    Rule(Ban.AUTO_ANNOTATION, f"/api/(ml|predictions|projects/{ID}/import/predictions)", WRITE),
    Rule(Ban.AUTO_ANNOTATION, "/api/dm/actions", WRITE, target=rf"(?![^? ]+\?{_PLAIN_ACTION} )"),
    Rule(Ban.STORAGE, "/api/storages", WRITE),
    Rule(Ban.CONSOLE, "/api/webhooks", WRITE),
    Rule(Ban.CONSOLE, "/(docs/api|swagger|admin|django-rq)"),
)
