// Plugs rules into the editor.

import { registerView } from "../build/views.js";
import { registerField } from "../form/form.js";
import { ruleField } from "./form.js";
import { conditionsField } from "./lists.js";
import { describeRule } from "./reading.js";
import { runsPanel, startRuns } from "./runs.js";
import { registerValues } from "./values.js";

export function startRules() {
  registerValues();
  startRuns();
  registerField("rules", ruleField);
  registerField("condition[]", conditionsField);
  registerView("rules", { describe: describeRule, aside: runsPanel, beside: true });
}
