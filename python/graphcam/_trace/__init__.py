"""Following a module's `forward` to write the same computation as a Program.

`forward` runs once, on tensors that hold no numbers (`symbolic`). Such a tensor knows which of its
axes runs over nodes or arcs (`rows`), and which channel of which value of the program stands in each
place of the others (`cells`). Each torch function that it meets adds to the program (`operations`).
The length of that axis is no `int`, so no size can freeze unnoticed. `check` then holds the result
against the module.
"""
