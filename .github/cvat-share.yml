# Laid over CVAT's own compose file, so that its server and workers see the share that goldseed fills.
x-share: &share
  volumes:
    - ${CVAT_SHARE}:/home/django/share:ro

services:
  cvat_server: *share
  cvat_worker_import: *share
  cvat_worker_export: *share
  cvat_worker_annotation: *share
  cvat_worker_chunks: *share
