// Starts the map, and the panels beside it and under it.

import { startDrawing } from "./drawing.js";
import { startOpening } from "./opening.js";
import { startOrders } from "./orders.js";
import { startPicking } from "./pick.js";
import { startPointing } from "./pointing.js";
import { startRoster } from "./roster.js";
import { startTimeline } from "./timeline.js";

export function startMap() {
  startDrawing();
  startPointing();
  startOrders();
  startPicking();
  startOpening();
  startRoster();
  startTimeline();
}
