skills_library(skills_support PRIVATE OpenSSL::Crypto SQLite::SQLite3 Threads::Threads ZLIB::ZLIB Iconv::Iconv
               PkgConfig::URIPARSER PkgConfig::UTF8PROC ${CMAKE_DL_LIBS})
target_include_directories(skills_support SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
