import type { Workbench } from "./workbench";

export function pressInNotification(bench: Workbench, text: string | RegExp, button: string): Promise<void> {
  return bench.notified(text, (notification) => notification.getByRole("button", { name: button }).click());
}

export async function clearNotifications(bench: Workbench): Promise<void> {
  await bench.command("Notifications: Clear All Notifications");
  await bench.page.locator(".notification-list-item:visible").first().waitFor({ state: "hidden" });
  await bench.page.locator('[id="status.notifications"] .codicon-bell').waitFor();
}
