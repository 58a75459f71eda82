// Starts the map, and the panels beside it and under it.

import { startCrowd } from "./crowd.js";
import { startDrawing } from "./drawing.js";
import { startFixtures } from "./fixtures.js";
import { startOpening } from "./opening.js";
import { startOrders } from "./orders.js";
import { startOutcome } from "./outcome.js";
import { startPicking } from "./pick.js";
import { startPointing } from "./pointing.js";
import { startRoster } from "./roster.js";
import { startTimeline } from "./timeline.js";

export function startMap() {
  startDrawing();
  startPointing();
  startOutcome();
  startOrders();
  startCrowd();
  startFixtures();
  startPicking();
  startOpening();
  startRoster();
  startTimeline();
}
