#include <fmt/format.h>

#include "client/browse/view.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class PageWriter {
 public:
  PageWriter(const BrowseItem& item, const PluginPreview* preview, std::size_t columns)
      : item_(item), preview_(preview), columns_(columns) {}
  std::vector<StyledText> lines;

  void paragraph(const StyledText& text) {
    if (!text.empty()) {
      append(lines, text.wrapped(columns_));
      lines.emplace_back();
    }
  }

  /// What the catalogue knows shows at once, and the rest once the plugin has been read.
  void overview() {
    const Listing& listing = item_.listing;
    const bool isRead = preview_ != nullptr;
    paragraph(styled(Style::Strong, listing.name) + " " +
              styled(Style::Faint, isRead ? preview_->shown.pin.revision() : listing.version));
    paragraph(styled(Style::Bad, item_.trouble));
    paragraph(listing.description.empty() && isRead ? preview_->shown.description : listing.description);
    fact("From",
         listing.marketplace + ", " +
             styled(listing.trust == Trust::Signed ? Style::Good : Style::Warning, describe(listing.trust)));
    fact("Category", listing.category);
    if (item_.installed) {
      const std::string readers = item_.agents.empty() ? "" : "for " + join(item_.agents, ", ");
      fact("Installed", trim(*item_.installed + ' ' + readers));
    }
    if (const auto& standing = item_.standing) {
      fact("Use", standing->text);
      fact("Costs", standing->isOff         ? "nothing, as it is off"
                    : standing->tokens == 0 ? ""
                                            : fmt::format("~{} tokens a session", standing->tokens));
    }
    if (isRead) {
      readFacts();
    }
    lines.emplace_back();
    plugin();
  }

  void text() {
    for (const SkillPreview* part : preview_->texts()) {
      paragraph(styled(Style::Selected, fmt::format(" {} ", part->name)));
      append(lines, markdownToLines(part->body, columns_));
      lines.emplace_back();
    }
  }

  void files() {
    for (const auto& skill : preview_->skills) {
      lines.push_back(styled(Style::Strong, skill.name + '/'));
      for (const auto& [path, size, executable] : skill.files) {
        append(lines,
               wrapAfter(styled(Style::Faint, fmt::format("{:>10}  ", formatBytes(size))),
                         path.text() + styled(Style::Warning, executable ? " (executable)" : ""), columns_));
      }
    }
  }

  void versions() {
    for (const auto& release : preview_->releases) {
      const std::string revision = release.pin.revision();
      StyledText notes =
          styled(Style::Faint, release.date ? formatTime(*release.date).substr(0, 10) + "  " : "");
      notes += styled(Style::Good, item_.installed == revision ? "installed " : "");
      notes += styled(Style::Warning, release.yanked ? "yanked " : "");
      notes += styled(Style::Bad, release.revoked ? "revoked: " + *release.revoked : "");
      append(lines, wrapAfter(StyledText(revision.empty() ? "no version" : revision).padded(9) + " ", notes,
                              columns_));
    }
  }

  void audit() {
    paragraph(auditSummary());
    for (const Finding& finding : preview_->findings()) {
      const Style style = finding.level == FindingLevel::Error ? Style::Bad : Style::Warning;
      paragraph(styled(style, levelName(finding.level)) + " " + describe(finding));
    }
    paragraph(styled(Style::Faint,
                     "These checks look for hidden text and risky instructions. They do not prove that a "
                     "skill is safe: read its SKILL.md."));
  }

 private:
  void fact(std::string_view name, const StyledText& value) {
    if (!value.empty()) {
      append(lines, wrapAfter(styled(Style::Faint, name).padded(11), value, columns_));
    }
  }

  StyledText auditSummary() const {
    if (preview_->shown.revoked) {
      return styled(Style::Bad, "revoked, and so not read");
    }
    return styled(preview_->findings().empty() ? Style::Good : Style::Warning, preview_->scanSummary());
  }

  void readFacts() {
    std::size_t listTokens = 0;
    std::size_t bodyTokens = 0;
    for (const SkillPreview* part : preview_->texts()) {
      listTokens += part->listTokens;
      bodyTokens += part->bodyTokens;
    }
    const auto needs = mapped(preview_->shown.dependencies, [](const Dependency& each) {
      return std::string(trim(each.name + ' ' + each.range));
    });
    fact("Needs", join(needs, ", "));
    fact("Also has", preview_->extras);
    fact("Audit", auditSummary());
    fact("Context", item_.standing
                        ? fmt::format("up to ~{} tokens more in use", bodyTokens)
                        : fmt::format("~{} tokens a session, up to ~{} more in use", listTokens, bodyTokens));
  }

  void plugin() {
    if (preview_ == nullptr) {
      for (const auto& name : item_.listing.skills) {
        lines.push_back(styled(Style::Accent, name));
      }
      return;
    }
    for (const SkillPreview* part : preview_->texts()) {
      lines.push_back(styled(Style::Accent, part->name) +
                      styled(Style::Faint, fmt::format("  ~{} tokens", part->bodyTokens)));
      append(lines, wrapAfter("  ", part->description, columns_));
    }
  }

  const BrowseItem& item_;
  const PluginPreview* preview_;
  std::size_t columns_;
};

}  // namespace

std::vector<StyledText> previewLines(const BrowseItem& item, const PreviewState& state, PreviewPage page,
                                     std::size_t columns) {
  const auto* preview = std::get_if<PluginPreview>(&state);
  PageWriter writer(item, preview, columns);
  if (const auto* failure = std::get_if<Error>(&state)) {
    writer.paragraph(styled(Style::Bad, "Cannot read it: ") + failure->what());
    writer.paragraph(styled(Style::Faint, failure->hint()));
  }
  constexpr std::array pages{&PageWriter::overview, &PageWriter::text, &PageWriter::files,
                             &PageWriter::versions, &PageWriter::audit};
  if (preview != nullptr || page == PreviewPage::Overview) {
    (writer.*pages.at(static_cast<std::size_t>(page)))();
  } else if (writer.lines.empty()) {
    writer.paragraph(styled(Style::Faint, "Reading…"));
  }
  return std::move(writer.lines);
}

}  // namespace skills
