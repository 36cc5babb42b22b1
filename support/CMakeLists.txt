skills_library(skills_support PRIVATE OpenSSL::Crypto SQLite::SQLite3 Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(skills_support SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
