# Each folder depends only on some of those before it.
foreach(folder model settings audit agents installer starter sources resolver parts workspace reconcile follow doctor
               usage ui present browse cli commands)
  add_subdirectory(${folder})
endforeach()

add_executable(skills main.cpp ${SKILLS_PROGRAM_RESOURCES})
target_link_libraries(skills PRIVATE skills_commands)
target_link_options(skills PRIVATE ${SKILLS_PROGRAM_LINK_OPTIONS})
install(TARGETS skills)
