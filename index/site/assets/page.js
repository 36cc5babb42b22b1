// What every page does: the theme switch, the copy buttons and the registry's address.
"use strict";

(() => {
  const page = document.documentElement;

  // Storage throws where it is blocked, and then the choice lasts for this page only.
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  function switchTheme() {
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    page.dataset.theme = (page.dataset.theme || systemTheme) === "dark" ? "light" : "dark";
    withStorage((storage) => storage.setItem("theme", page.dataset.theme));
  }

  async function copyCommand(button) {
    const command = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard interface.
      getSelection().selectAllChildren(command);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }

  function shellQuote(word) {
    return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  }

  function fillInRegistry(relativePath) {
    const url = new URL(relativePath, location.href);
    const address = url.protocol === "file:" ? decodeURIComponent(url.pathname) : url.origin + url.pathname;
    for (const place of document.querySelectorAll(".registry-url")) {
      place.textContent = shellQuote(address.replace(/\/$/, ""));
    }
  }

  function openTarget() {
    const target = document.querySelector(":target") ?? document.getElementById(location.hash.slice(1));
    target?.closest("details")?.setAttribute("open", "");
    target?.scrollIntoView();
  }

  function enable(button, action) {
    button.hidden = false;
    button.addEventListener("click", () => action(button));
  }

  // Before the first paint, so that the page does not flash.
  page.dataset.theme = withStorage((storage) => storage.getItem("theme")) ?? "";

  addEventListener("DOMContentLoaded", () => {
    enable(document.getElementById("theme"), switchTheme);
    document.querySelectorAll(".copy").forEach((button) => enable(button, copyCommand));
    if (document.body.dataset.registry) {
      fillInRegistry(document.body.dataset.registry);
    }
    openTarget();
  });
  addEventListener("hashchange", openTarget);
})();
