#include <fmt/format.h>

#include <string>
#include <vector>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"
#include "tests/harness/registry_builder.hpp"

namespace skills::test {
namespace {

class Relevance : public SandboxTest {
 protected:
  void importCorpus(const Path& corpus, const RegistryBuilder& registry) const {
    for (const FolderEntry& archive : listFolder(corpus)) {
      if (archive.name.ends_with(".tar.gz")) {
        const Path source = newRepository(replaceAll(archive.name, ".tar.gz", ""));
        ASSERT_THAT(execute(source, {"tar", "xzf", corpus / archive.name, "--strip-components=1"}),
                    Succeeds());
        EXPECT_THAT(run({"registry", "import", registry.folder, source, "--keys", registry.keys}),
                    Succeeds());
      }
    }
  }

  std::vector<std::string> topThree(const std::string& query) const {
    std::vector<std::string> names;
    for (const Json& hit : run({"search", query, "--limit", "3", "--json"}).json()) {
      names.push_back(hit.at("name"));
    }
    return names;
  }
};

TEST_F(Relevance, TheWantedPluginIsInTheTopThree) {
  const auto corpus = sharedPath("data/corpus");
  if (!corpus) {
    GTEST_SKIP() << "the corpus is not beside the checkout";
  }
  const RegistryBuilder registry(*this);
  importCorpus(*corpus, registry);
  registry.addTo(*this);

  const std::string queries = readFile(sourceFolder() / "tests/end-to-end/relevance/queries.tsv");
  int asked = 0;
  int found = 0;
  int first = 0;
  for (const auto line : splitLines(queries)) {
    if (line.starts_with('#')) {
      continue;
    }
    const auto fields = split(line, '\t');
    const auto names = topThree(std::string(fields.at(0)));
    ++asked;
    if (contains(names, fields.at(1))) {
      ++found;
      first += names.front() == fields.at(1) ? 1 : 0;
    } else {
      fmt::print("`{}` wanted {}, and got {}\n", fields.at(0), fields.at(1), join(names, ", "));
    }
  }
  fmt::print("Of {} queries, {} are in the top three and {} first.\n", asked, found, first);
  EXPECT_EQ(asked, 40);
  EXPECT_GE(found, 36);
}

}  // namespace
}  // namespace skills::test
