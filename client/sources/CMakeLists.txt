skills_library(skills_sources PUBLIC skills_model skills_index skills_starter PRIVATE OpenSSL::Crypto external::utf8proc)
