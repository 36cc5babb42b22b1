skills_library(skills_browse PUBLIC skills_present PRIVATE external::md4c)
# The macros of curses.h would rename methods such as `erase` and `move`, there and in any file joined to it.
set_source_files_properties(screen.cpp PROPERTIES COMPILE_DEFINITIONS NCURSES_NOMACROS SKIP_UNITY_BUILD_INCLUSION ON)
