import assert from "node:assert/strict";
import { test } from "node:test";
import { plainLabel, plainText, visible } from "../../src/shared/plain";

test("control codes are spelled out, and ordinary text is left alone", () => {
  assert.equal(visible("\x1b]8;;x\x07\x9b\u202e\r"), String.raw`\u001b]8;;x\u0007\u009b\u202e\u000d`);
  const ordinary = "שלום 👩‍🚀\n\t<b>[a]";
  assert.equal(visible(ordinary), ordinary);
});

test("a notification gets no link, and a label no icon or second line", () => {
  assert.equal(plainText("[a](command:b)\x1b"), String.raw`[a] (command:b)\u001b`);
  assert.equal(plainLabel("$(pass) a\nb"), "$\u200b(pass) a\\u000ab");
});
