# The static site is part of the index library; its style sheet and script are embedded here.
