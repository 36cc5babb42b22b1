# The static site is part of the index library; its style sheet and scripts are embedded here.
skills_embed(skills_index siteStyle site/assets/site.css)
skills_embed(skills_index sitePageScript site/assets/page.js)
skills_embed(skills_index siteSearchScript site/assets/search.js)
skills_embed(skills_index siteIcon site/assets/icon.svg)
