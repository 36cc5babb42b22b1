skills_library(skills_browse PUBLIC skills_operations PRIVATE PkgConfig::NCURSES PkgConfig::MD4C)
