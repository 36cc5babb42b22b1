skills_library(skills_schema PUBLIC skills_support PRIVATE external::yaml external::utf8proc)
