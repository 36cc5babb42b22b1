// How often a command contacts a marketplace's host, and that sparing a contact never gives a wrong result.

#include <algorithm>
#include <chrono>

#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "support/time.hpp"
#include "tests/end-to-end/sources/remotes.hpp"

namespace skills::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

class ContactsTest : public RemotesTest {
 protected:
  void SetUp() override {
    publish("One.\n", "One.\n");
    environment.variables["GIT_TRACE"] = (root / "trace").string();
    EXPECT_EQ(contactsOf({"marketplace", "add", "o/shop"}), 2U);
  }

  /// The plugins `a` and `b`, each with a file that the catalogue does not need.
  void publish(const std::string& textOfA, const std::string& textOfB, const Files& more = {}) const {
    Files files{
        {".claude-plugin/marketplace.json",
         R"({"name": "shop", "plugins": [{"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}]})"}};
    for (const auto& [name, text] : {std::pair{std::string("a"), textOfA}, {"b", textOfB}}) {
      files = files + below(name + "/skills", skillsNamed({"of-" + name}));
      files[name + "/skills/of-" + name + "/notes.txt"] = name + text;
      files[name + "/commands/" + name + ".md"] = "Run " + name + ".\n";
    }
    push("o/shop", files + more);
  }

  std::size_t contactsOf(const std::vector<std::string>& command, int exitCode = 0) {
    removeTree(root / "trace");
    last = run(command);
    EXPECT_THAT(last, Exits(exitCode));
    const std::string text = trace();
    return static_cast<std::size_t>(std::ranges::count_if(splitLines(text), [](std::string_view line) {
      return line.find("built-in: git upload-pack") != std::string_view::npos;
    }));
  }

  std::size_t contactsToAdd(const std::string& name) {
    return contactsOf({"add", name + "@shop", "-a", "claude-code", "-y"});
  }
  std::string trace() const { return readFileIfExists(root / "trace").value_or(""); }
  std::string notesOf(const std::string& name) const { return installed().at("of-" + name + "/notes.txt"); }

  void ageTheCopy(std::chrono::seconds age) const {
    for (const FolderEntry& entry : listFolder(environment.cacheFolder() / "marketplaces")) {
      const Path file = environment.cacheFolder() / "marketplaces" / entry.name / "copy.json";
      if (const auto text = readFileIfExists(file)) {
        Json note = Json::parse(*text);
        note["checked"] = formatTime(currentTime() - age);
        replaceFile(file, note.dump());
      }
    }
  }

  Outcome last;
};

TEST_F(ContactsTest, AnAddAsksForTheBranchAndItsFilesAtOnce) {
  EXPECT_EQ(contactsToAdd("a"), 1U);
  EXPECT_EQ(notesOf("a"), "aOne.\n");
  publish("One.\n", "Two.\n");
  EXPECT_EQ(contactsToAdd("b"), 2U);
  EXPECT_EQ(notesOf("b"), "bTwo.\n");
}

TEST_F(ContactsTest, WholePluginsComeTogetherThoughTheRepositoryIsAPluginToo) {
  Files more{{".cursor-plugin/plugin.json", R"({"name": "all"})"}};
  for (const std::string name : {"a", "b"}) {
    more[name + "/.claude-plugin/plugin.json"] = compactJson({{"name", name}});
    more[name + "/README.md"] = "About " + name;
  }
  publish("One.\n", "One.\n", more);
  contactsOf({"marketplace", "update"});
  EXPECT_EQ(contactsOf({"add", "a@shop", "b@shop", "-a", "claude-code", "--layout", "plugin", "-y"}), 1U);
}

TEST_F(ContactsTest, AnAddOutlivesAGuessAtFilesThatTheHostHasLost) {
  removeTree(remoteFolder("o/shop"));
  publish("Two.\n", "Two.\n");
  contactsToAdd("a");
  EXPECT_EQ(notesOf("a"), "aTwo.\n");
}

TEST_F(ContactsTest, AnAddRightAfterInfoTakesWhatWasShownOnce) {
  EXPECT_EQ(contactsOf({"info", "a@shop"}), 1U);
  publish("Two.\n", "One.\n");
  EXPECT_EQ(contactsToAdd("a"), 0U);
  EXPECT_EQ(notesOf("a"), "aOne.\n");
  contactsToAdd("a");
  EXPECT_EQ(notesOf("a"), "aTwo.\n");
}

TEST_F(ContactsTest, AnAddAsksAgainAfterAMinuteAndForAnotherPlugin) {
  contactsOf({"info", "a@shop"});
  EXPECT_EQ(contactsToAdd("b"), 1U);
  ageTheCopy(61s);
  publish("Two.\n", "One.\n");
  contactsToAdd("a");
  EXPECT_EQ(notesOf("a"), "aTwo.\n");
}

TEST_F(ContactsTest, InfoShowsWhatItHasSeenForADayAndSaysHowOldThatIs) {
  contactsToAdd("a");
  ageTheCopy(3h);
  EXPECT_EQ(contactsOf({"info", "a"}), 0U);
  EXPECT_THAT(last.err, HasSubstr("as it was 3 hours ago"));
  ageTheCopy(25h);
  publish("One.\n", "One.\n", below("a/skills", skillsNamed({"newcomer"})));
  EXPECT_GT(contactsOf({"info", "a"}), 0U);
  EXPECT_THAT(last.out, HasSubstr("newcomer"));
  EXPECT_THAT(last.err, Not(HasSubstr("as it was")));
}

TEST_F(ContactsTest, AnUpdateReadsNothingOfACommitThatItHasComparedBefore) {
  contactsToAdd("a");
  EXPECT_EQ(contactsOf({"update", "-y"}), 1U);
  EXPECT_THAT(trace(), Not(HasSubstr("ls-tree")));

  const std::string lock = readFile(project / "skills.lock");
  publish("One.\n", "Two.\n");
  contactsOf({"outdated"});
  EXPECT_THAT(trace(), HasSubstr("ls-tree"));
  for (const char* command : {"outdated", "update"}) {
    EXPECT_EQ(contactsOf({command, "-y"}), 1U);
    EXPECT_THAT(trace(), Not(HasSubstr("ls-tree")));
  }
  EXPECT_EQ(readFile(project / "skills.lock"), lock);

  publish("Three.\n", "Two.\n");
  contactsOf({"update", "-y"});
  EXPECT_EQ(notesOf("a"), "aThree.\n");
}

TEST_F(ContactsTest, AnAddSaysWhenItsMarketplaceHasChangedSinceInfo) {
  contactsOf({"info", "a@shop"});
  ageTheCopy(2h);
  publish("Two.\n", "One.\n");
  EXPECT_EQ(contactsOf({"info", "a@shop"}), 0U);
  contactsToAdd("a");
  EXPECT_THAT(last.err, HasSubstr("has changed since a was shown"));
  contactsToAdd("a");
  EXPECT_THAT(last.err, Not(HasSubstr("has changed")));
}

TEST_F(ContactsTest, InfoAsksNobodyAboutWhatAnUpdateHasJustMoved) {
  contactsToAdd("a");
  publish("One.\n", "One.\n", below("a/skills", skillsNamed({"newcomer"})));
  contactsOf({"update", "-y"});
  EXPECT_EQ(contactsOf({"info", "a@shop"}), 0U);
  EXPECT_THAT(last.out, HasSubstr("newcomer"));
}

TEST_F(ContactsTest, AnUpdateTakesAWithdrawnCommitOutOfUse) {
  contactsToAdd("a");
  publish("One.\n", "Bad.\n");
  contactsOf({"info", "b@shop"});
  git(remoteFolder("o/shop"), {"reset", "--hard", "HEAD~"});
  contactsOf({"update", "-y"});
  contactsToAdd("b");
  EXPECT_EQ(notesOf("b"), "bOne.\n");
}

TEST_F(ContactsTest, OutdatedHidesNoNewDependencyFromTheNextUpdate) {
  publish("One.\n", "One.\n", {{"a/.claude-plugin/plugin.json", R"({"name": "a"})"}});
  contactsToAdd("a");
  publish("One.\n", "One.\n", {{"a/.claude-plugin/plugin.json", R"({"name": "a", "dependencies": ["b"]})"}});
  contactsOf({"outdated"});
  contactsOf({"update", "-y"});
  EXPECT_EQ(notesOf("b"), "bOne.\n");
}

TEST_F(ContactsTest, WhatWasFoundOfSomeSkillsSaysNothingOfOthers) {
  publish("One.\n", "One.\n", below("a/skills", skillsNamed({"extra"})));
  contactsOf({"add", "a@shop", "-a", "claude-code", "-y"});
  const Files whole{{"skills.json", readFile(project / "skills.json")},
                    {"skills.lock", readFile(project / "skills.lock")}};
  contactsOf({"remove", "-s", "extra", "-y"});
  publish("One.\n", "One.\n", below("a/skills", skillsNamed({"extra"}, "Changed.\n")));
  contactsOf({"update", "-y"});

  writeFiles(project, whole);
  contactsOf({"install"});
  contactsOf({"update", "-y"});
  EXPECT_THAT(installed().at("extra/SKILL.md"), HasSubstr("Changed."));
}

TEST_F(ContactsTest, DoctorReadsALoosePluginsReleaseOnce) {
  contactsToAdd("a");
  EXPECT_EQ(contactsOf({"doctor"}), 0U);
  EXPECT_THAT(trace(), HasSubstr("cat-file"));
  const std::string first = last.out;
  contactsOf({"doctor"});
  EXPECT_THAT(trace(), Not(HasSubstr("cat-file")));
  EXPECT_EQ(last.out, first);
}

}  // namespace
}  // namespace skills::test
