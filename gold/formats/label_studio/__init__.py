"""Label Studio's JSON: tasks, annotations and their results.

Of several annotations, the one ground truth is read. Choices are tags. Any painted
pixel of a brush counts. Text offsets are code points, and are checked against the words
that they quote. Video boxes are read but not written. A task with regions on several
images is refused.
"""
