/** VS Code in a browser, used as a person would. */

import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

import { type Browser, chromium, type Locator, type Page } from "playwright-core";

import { startCodeServer } from "./code-server.js";
import { required, type Sandbox } from "./sandbox.js";
import { PATIENCE_MS, until } from "./until.js";

export const WINDOW = { width: 1100, height: 540 };

export class Editor {
  private constructor(
    readonly page: Page,
    private readonly browser: Browser,
    private readonly sandbox: Sandbox,
  ) {}

  static async open(sandbox: Sandbox, env: NodeJS.ProcessEnv): Promise<Editor> {
    // An editor is a shell, and other users of the machine can reach loopback.
    const password = randomUUID();
    const url = await startCodeServer(sandbox, {
      ...env,
      PASSWORD: password,
      MCP_CALL_FILE: join(sandbox.home, "call"),
    });
    const browser = await chromium.launch({
      executablePath: required("CHROMIUM"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    try {
      const permissions = ["clipboard-read", "clipboard-write"];
      const page = await browser.newPage({ viewport: WINDOW, permissions, colorScheme: "dark" });
      page.setDefaultTimeout(PATIENCE_MS);
      await page.request.post(new URL("/login", url).href, { form: { password } });
      await page.goto(url);
      return new Editor(page, browser, sandbox);
    } catch (error) {
      await browser.close();
      throw error;
    }
  }

  close(): Promise<void> {
    return this.browser.close();
  }

  get labsTab(): Locator {
    return this.page.locator(".activitybar").getByRole("tab", { name: "eve-iac" });
  }

  get sidebar(): Locator {
    return this.page.locator(".sidebar");
  }

  row(text: string | RegExp): Locator {
    return this.sidebar.getByRole("treeitem").filter({ hasText: text });
  }

  async showsOnlyLab(name: string): Promise<void> {
    const labs = this.sidebar.locator("[role=treeitem][aria-level='1']");
    await labs.filter({ hasNotText: name }).first().waitFor({ state: "detached" });
  }

  tab(name: string): Locator {
    return this.page.locator(".editor .tab").filter({ has: this.page.getByText(name, { exact: true }) });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notifications-toasts .notification-list-item").filter({ hasText: text });
  }

  activeTab(name: string): Locator {
    return this.tab(name).and(this.page.locator(".editor-group-container.active .tab.active"));
  }

  async closeTab(name: string): Promise<void> {
    await this.tab(name).click({ button: "middle" });
    await this.tab(name).waitFor({ state: "detached" });
  }

  async closeAllTabs(): Promise<void> {
    const tabs = this.page.locator(".editor .tab");
    if ((await tabs.count()) > 0) await this.command("View: Close All Editors");
    await tabs.first().waitFor({ state: "detached" });
  }

  async closeModalEditor(): Promise<void> {
    const modal = this.page.locator(".monaco-modal-editor-block");
    await modal.getByRole("button", { name: /^Close/ }).click();
    await modal.waitFor({ state: "detached" });
  }

  /** The rows of the terminal in front. */
  get terminal(): Locator {
    return this.page.locator(".editor-group-container.active .xterm-rows:visible");
  }

  /** Waits for text in the terminal in front. Its rows are joined, so the text may wrap. */
  async sees(text: string | RegExp): Promise<void> {
    await this.terminal.filter({ hasText: text }).waitFor();
  }

  async text(): Promise<string> {
    return (await this.terminal.textContent()) ?? "";
  }

  async clickTerminal(): Promise<void> {
    // Notifications cover the lower right.
    const position = { x: 200, y: 100 };
    await this.page.locator(".editor-group-container.active .xterm-screen:visible").click({ position });
  }

  async typeLine(text: string): Promise<void> {
    await this.clickTerminal();
    await this.page.keyboard.type(`${text}\n`);
  }

  /**
   * A key for VS Code itself. It notes a move of the focus in a timer, and until then Enter belongs to a list that has
   * closed. Timers run in order, so its own has run when ours does.
   */
  async press(key: string): Promise<void> {
    await this.page.evaluate("new Promise((resolve) => setTimeout(resolve))");
    await this.page.keyboard.press(key);
  }

  async dismissList(): Promise<void> {
    await this.press("Escape");
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  }

  async command(title: string): Promise<void> {
    await this.press("F1");
    await this.page.locator(".quick-input-widget input:focus").fill(`>${title}`);
    await this.pick(title);
  }

  async pick(label: string): Promise<void> {
    await this.page.locator(".quick-input-list").getByText(label, { exact: true }).first().click();
  }

  async answer(question: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-widget").filter({ hasText: question }).locator("input:focus").fill(text);
    await this.press("Enter");
  }

  async chooseFromMenu(row: Locator, title: string): Promise<void> {
    await row.click({ button: "right" });
    // A menu ignores the mouse for its first moments.
    await this.page.getByRole("menuitem", { name: title, exact: true }).hover();
    await this.press("Enter");
  }

  async copiedSessionId(): Promise<string> {
    await this.page.evaluate("navigator.clipboard.writeText('')");
    const button = this.page.locator(".editor-actions").getByRole("button", { name: "Copy Session ID" });
    return until("an id is copied", async () => {
      // VS Code redraws the toolbar when the focus moves, which can swallow a click.
      await button.click();
      return (await this.page.evaluate<string>("navigator.clipboard.readText()")) || undefined;
    });
  }

  async startMcpServer(): Promise<void> {
    await this.command("MCP: List Servers");
    await this.pick("eve-iac");
    await this.pick("Start Server");
    const panel = this.page.locator(".part.panel");
    await panel.getByText("Discovered 6 tools").waitFor();
    await panel.getByRole("button", { name: "Clear Output" }).click();
    await panel.getByRole("button", { name: "Hide Panel" }).click();
  }

  /** Through VS Code's own MCP client, and the person's consent. */
  async callTool<Reply>(tool: string, input: object): Promise<Reply> {
    const reply = `${this.sandbox.write("call", JSON.stringify({ tool, input }))}.reply`;
    rmSync(reply, { force: true });
    await this.command("Call an MCP Tool");
    const consent = this.page.getByRole("dialog").getByRole("button", { name: "Yes" });
    await until(`${tool} replies`, async () => {
      if (await consent.isVisible()) await consent.click();
      return existsSync(reply);
    });
    return JSON.parse(readFileSync(reply, "utf8")) as Reply;
  }
}
