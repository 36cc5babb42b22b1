if(WIN32)
  set(system_folder windows)
  set(system_libraries advapi32 bcrypt shell32 userenv)
else()
  set(system_folder unix)
  set(system_libraries ${CMAKE_DL_LIBS})
endif()

skills_library(skills_support FOLDERS files http json process text ${system_folder}
               PRIVATE OpenSSL::Crypto SQLite::SQLite3 Threads::Threads ZLIB::ZLIB external::uriparser
                       external::utf8proc ${SKILLS_LINKED_LIBCURL} ${system_libraries})
file(GLOB top_sources CONFIGURE_DEPENDS *.cpp)
target_sources(skills_support PRIVATE ${top_sources})
target_include_directories(skills_support SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_compile_definitions(skills_support PUBLIC SKILLS_LINKS_LIBARCHIVE=$<BOOL:${SKILLS_LINKED_LIBARCHIVE}>
                           SKILLS_LINKS_LIBCURL=$<BOOL:${SKILLS_LINKED_LIBCURL}>)
