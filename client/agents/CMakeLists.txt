skills_library(skills_agents PUBLIC skills_settings)
skills_embed(skills_agents agentRows agents.json)
