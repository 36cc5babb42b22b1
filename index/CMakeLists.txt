skills_library(skills_index PUBLIC skills_cache PRIVATE OpenSSL::Crypto SQLite::SQLite3 ZLIB::ZLIB
               external::md4c external::utf8proc)
include(site/Assets.cmake)
