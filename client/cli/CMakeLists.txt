skills_library(skills_cli PUBLIC skills_ui)
foreach(shell bash zsh fish)
  skills_embed(skills_cli ${shell}Completion completions/skills.${shell})
endforeach()
