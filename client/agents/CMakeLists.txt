skills_library(skills_agents PUBLIC skills_project skills_audit)
skills_embed(skills_agents agentTable agents.json)
