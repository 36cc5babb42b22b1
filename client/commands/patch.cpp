#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runPatch(UserSession& session, const Arguments& arguments) {
  const std::string& name = arguments.required("NAME");
  const bool removes = arguments.has("remove");
  if (removes && !arguments.values("FILE").empty()) {
    throw Error(ExitCode::Usage, "--remove takes no file",
                "to take one file out of a patch, undo its edit and run `skills patch NAME`");
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Write);
  const std::vector<Named> named = requireNamed(workspace, {name});
  if (named.size() > 1) {
    throw Error(
        ExitCode::Refused, "a patch belongs to one plugin, and " + name + " means several",
        "name one of them: " + join(mapped(named, [](const Named& each) { return each.plugin->id; }), ", "));
  }
  if (const Named& only = named.front(); only.part != nullptr && !only.part->isSkill()) {
    throw Error(ExitCode::Refused, name + " is no skill, and a patch is made of a skill or a whole plugin",
                fmt::format("name its plugin, {}", only.plugin->id));
  }
  Request request{.summary = (removes ? "patch --remove " : "patch ") + name,
                  .edits = Edits::Merge,
                  .onConflict = OnConflict::Stop,
                  .force = arguments.has("force")};
  if (removes) {
    selectUnpatch(workspace, named.front(), request);
  } else {
    // The patch holds the edits now, so where a line of a copy differs from it, the patch is right.
    request.onConflict = OnConflict::Theirs;
    selectPatch(workspace, named.front(), arguments.values("FILE"), request);
  }
  return presentChange(session, reconcile(workspace, request));
}

}  // namespace

Command patchCommand() {
  return {
      .name = "patch",
      .summary = "Record your edits, so that the team gets them too",
      .description =
          "Writes the edits of a plugin's installed copies as a unified diff in `skills-patches/`, and names "
          "it in `skills.json` and `skills.lock`. Every agent's copy gets it, `install` applies it, `verify` "
          "accepts it, and `update` carries it to the new version.\n\n"
          "A file that you added is recorded only if you name it. Run the command again after further edits.",
      .positionals = {{.name = "NAME",
                       .help = "A plugin, a source, or one of its skills",
                       .completion = Completion::InstalledName},
                      anyNumberOf("FILE", "Added files or folders to record too", Completion::Path)},
      .options = {flagOption("remove", "Drop the patch, and put back what the source has"), globalOption(),
                  flagOption("f,force", "Accept hidden text"), yesOption(), dryRunOption(), verboseOption(),
                  offlineOption(), jsonOption()},
      .examples = {{"skills patch pdf", "Share what you changed in an installed copy"},
                   {"skills patch pdf references/house-style.md", "Share a file that you added as well"},
                   {"skills patch pdf --remove", "Go back to the published version"}},
      .run = runPatch};
}

}  // namespace skills
