skills_library(skills_index PUBLIC skills_cache PRIVATE OpenSSL::Crypto SQLite::SQLite3 ZLIB::ZLIB
               PkgConfig::MD4C PkgConfig::UTF8PROC)
include(site/Assets.cmake)
