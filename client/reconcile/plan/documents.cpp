#include "client/reconcile/plan/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "client/installer/merge/patch.hpp"
#include "client/reconcile/target.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool usesMarketplace(const std::vector<const LockedPlugin*>& plugins, const std::string& name) {
  return std::ranges::any_of(plugins,
                             [&](const LockedPlugin* plugin) { return plugin->source.marketplace == name; });
}

/// The manifest names each marketplace that the lock uses, so that the two files restore the scope alone.
void listMarketplaces(const Workspace& workspace, const std::vector<const LockedPlugin*>& locked,
                      Manifest::Edit& edit) {
  Session& session = workspace.session();
  const Manifest& manifest = *session.manifest();
  for (const LockedPlugin* plugin : locked) {
    const std::string& name = plugin->source.marketplace;
    const auto named = [&](const MarketplaceSpec& spec) { return spec.name == name; };
    const MarketplaceSpec* listed = findIf(manifest.marketplaces(), named);
    // The global manifest follows the config, whose marketplaces win there.
    if (name.empty() || name == starterMarketplace || (listed != nullptr && !workspace.scope().isGlobal()) ||
        findIf(edit.addedMarketplaces, named)) {
      continue;
    }
    const MarketplaceSpec* spec = findIf(session.machinePolicy().marketplaces(), named);
    if (spec = spec != nullptr ? spec : findIf(session.sources().config().marketplaces, named);
        spec != nullptr && (listed == nullptr || !isSameMarketplace(*listed, *spec))) {
      edit.addedMarketplaces.push_back(*spec);
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const std::string& name = plugin.source.marketplace;
    const auto wantsIt = [&](const Selection& entry) {
      return entry.source.kind->hasVersions &&
             (entry.source.marketplace.empty() || entry.source.marketplace == name) &&
             std::ranges::none_of(edit.unwanted,
                                  [&](const LockedPlugin* gone) { return entry.describes(*gone); });
    };
    if (!name.empty() && plugin.owner != Owner::Personal && !usesMarketplace(locked, name) &&
        std::ranges::none_of(manifest.entries(), wantsIt)) {
      addOnce(edit.unusedMarketplaces, name);
    }
  }
}

/// Git may have given a checkout other line endings, which matter only where `git apply` needs a CRLF.
bool holdsPatch(const std::optional<std::string>& file, const std::string& text) {
  return file &&
         (text.find('\r') == std::string::npos ? digestOfPatch(*file) == digestOfPatch(text) : *file == text);
}

/// A patch goes when a command takes it out of the manifest, unless someone has changed its file since.
/// It may not be committed yet, so a patch that goes or is rewritten is backed up.
std::vector<DocumentChange> patchDocuments(const Workspace& workspace,
                                           const std::vector<const LockedPlugin*>& locked) {
  Session& session = workspace.session();
  std::vector<DocumentChange> documents;
  std::set<RelativePath> used;
  for (const LockedPlugin* plugin : locked) {
    const auto text = plugin->patch ? session.patches.find(plugin->patch->digest) : session.patches.end();
    if (plugin->patch && used.insert(plugin->patch->path).second && text != session.patches.end() &&
        !holdsPatch(session.readPatch(plugin->patch->path), text->second)) {
      documents.push_back({workspace.files().folder() / plugin->patch->path.text(), text->second, true});
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const Selection* entry = plugin.patch ? session.manifest()->entryFor(plugin) : nullptr;
    if (plugin.patch && entry != nullptr && entry->patch == plugin.patch->path &&
        used.insert(plugin.patch->path).second &&
        digestOfPatch(session.readPatch(plugin.patch->path).value_or("")) == plugin.patch->digest) {
      documents.push_back({workspace.files().folder() / plugin.patch->path.text(), std::nullopt, true});
    }
  }
  return documents;
}

/// Every later command has to read these back.
void requireReadable(std::string_view text, const std::string& name) {
  limits::enforce(limits::manifestBytes, text.size(), name, ExitCode::Refused);
  if (text.starts_with('{')) {
    parseJson(text, {.name = name + ", as it would be written",
                     .code = ExitCode::Refused,
                     .hint = "install less in this scope"});
  }
}

/// A lock is rewritten only when its inputs change, or when a command has rendered other files on purpose. So
/// neither an older format nor another renderer's notes make noise in it.
bool staysAsItIs(const Workspace& workspace, const Target& target,
                 const std::vector<const LockedPlugin*>& locked, const std::string& text) {
  // This spares most changes a second reading of the lock.
  if (std::ranges::any_of(locked, [&](const LockedPlugin* now) {
        const LockedPlugin* old = workspace.find(now->id);
        return target.changes.contains(now->id) && (old == nullptr || !haveSameInputs(*old, *now));
      })) {
    return false;
  }
  const Lock lock = parseLock(text, workspace.files());
  return !lock.conflicted && lock.plugins.size() == locked.size() &&
         std::ranges::all_of(lock.plugins, [&](const LockedPlugin& old) {
           const auto* now = findIf(locked, [&](const LockedPlugin* each) { return each->id == old.id; });
           const auto change = target.changes.find(old.id);
           const bool renews =
               change != target.changes.end() && (change->second.wasRead || change->second.renewsNotes);
           const bool isAdded = renews && change->second.edits == Edits::Replace;
           return now != nullptr && haveSameInputs(old, **now) && (!renews || haveSameNotes(old, **now)) &&
                  (!isAdded || old.access == (*now)->access);
         });
}

std::vector<DocumentChange> personalDocuments(const Workspace& workspace,
                                              const std::vector<const LockedPlugin*>& written) {
  std::vector<LockedPlugin> own = workspace.state().overruled;
  for (const LockedPlugin* plugin : written) {
    if (plugin->owner == Owner::Personal) {
      std::erase_if(own, [&](const LockedPlugin& each) { return each.id == plugin->id; });
      own.push_back(*plugin);
    }
  }
  return workspace.personalFiles().documentsFor(std::move(own), workspace.switches());
}

void requireTeamsAsTheyAre(const Workspace& workspace, const Target& target) {
  for (const auto& [id, change] : target.changes) {
    const LockedPlugin* teams = workspace.find(id);
    if (teams != nullptr && teams->owner == Owner::Us &&
        !(change.after && haveSameInputs(*teams, *change.after))) {
      throw Error(ExitCode::Refused, fmt::format("this would change {} in the team's skills.lock", id),
                  "leave out --local to make that change for everyone");
    }
  }
}

/// `written` are the target's plugins under their new ids.
std::vector<DocumentChange> ownDocuments(const Workspace& workspace, const Target& target,
                                         const std::vector<const LockedPlugin*>& written) {
  const Manifest& manifest = *workspace.session().manifest();
  std::vector<const LockedPlugin*> locked = written;
  std::erase_if(locked, [](const LockedPlugin* plugin) { return plugin->owner != Owner::Us; });
  Manifest::Edit edit{.ignoresFiles = workspace.ignoresFiles(), .profiles = profilesAfter(workspace, target)};
  for (const LockedPlugin* plugin : locked) {
    const auto* moved = findIf(target.newIds, [&](const auto& each) { return each.second == plugin->id; });
    const std::string& id = moved == nullptr ? plugin->id : moved->first;
    const auto change = target.changes.find(id);
    // An entry that someone took out awaits `install`, and comes back only with a new reading.
    const bool isListed =
        change != target.changes.end() && (change->second.wasRead || manifest.entryFor(*plugin) != nullptr);
    if (plugin->direct && (isListed || !manifest.exists())) {
      edit.wanted.push_back({workspace.find(id), plugin});
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const LockedPlugin* after = target.find(plugin.id);
    if (plugin.direct && plugin.owner != Owner::Personal && (after == nullptr || !after->direct)) {
      edit.unwanted.push_back(&plugin);
    }
  }
  listMarketplaces(workspace, locked, edit);

  const Path& folder = workspace.files().folder();
  // A link into dotfiles must not be left to dangle.
  const auto isLinked = [&](std::string_view name) {
    return workspace.scope().isGlobal() && statusOf(folder / name).kind == FileKind::Link;
  };
  std::vector<DocumentChange> documents = patchDocuments(workspace, locked);
  const std::optional<std::string> before = workspace.session().readScopeFile(lockFileName);
  const std::string lock = formatLock(locked, workspace.files());
  if (locked.empty() && !isLinked(lockFileName)) {
    documents.push_back({folder / lockFileName, std::nullopt});
  } else if (!before || (*before != lock && !staysAsItIs(workspace, target, locked, *before))) {
    // It keeps the line endings that git has given it.
    documents.push_back(
        {folder / lockFileName, before && contains(*before, '\r') ? replaceAll(lock, "\n", "\r\n") : lock});
  }
  if (const Manifest::Rewrite rewrite = manifest.rewrite(edit); rewrite.changed) {
    // Below the git root the file marks the project, so there it stays even when it says nothing.
    const bool goes = rewrite.empty && (workspace.scope().isGlobal() ? !isLinked(manifestFileName)
                                                                     : statusOf(folder / ".git").exists());
    documents.push_back({folder / manifestFileName, goes ? std::nullopt : std::optional(rewrite.text)});
  }
  return documents;
}

}  // namespace

ProfileLists profilesAfter(const Workspace& workspace, const Target& target) {
  ProfileLists lists = workspace.profiles();
  std::list<LockedPlugin> renamed;
  lists.follow(workspace.state().pointers(), target.pluginsAsWritten(renamed), target.newIds,
               workspace.files());
  return lists;
}

std::vector<DocumentChange> documentsFor(const Workspace& workspace, const Target& target, bool isPersonal) {
  Session& session = workspace.session();
  std::list<LockedPlugin> renamed;
  const std::vector<const LockedPlugin*> written = target.pluginsAsWritten(renamed);
  std::vector<DocumentChange> documents = personalDocuments(workspace, written);
  if (isPersonal) {
    requireTeamsAsTheyAre(workspace, target);
  } else {
    append(documents, peerLockChanges(workspace.scope(), session.environment, workspace.plugins(), written,
                                      session.user));
  }
  if (!isPersonal && workspace.files().exist()) {
    append(documents, ownDocuments(workspace, target, written));
  }
  for (const DocumentChange& document : documents) {
    // Text below this size can break no limit.
    if (document.content && document.content->size() > limits::jsonValues.value) {
      requireReadable(*document.content, session.environment.display(document.path));
    }
  }
  return documents;
}

}  // namespace skills
