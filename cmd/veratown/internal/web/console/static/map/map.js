// Starts the map, and the panels beside it and under it.

import { startDrawing } from "./drawing.js";
import { startOrders } from "./orders.js";
import { startPainting } from "./painting.js";
import { startPointing } from "./pointing.js";
import { startRoster } from "./roster.js";
import { startTimeline } from "./timeline.js";

export function startMap() {
  startDrawing();
  startPointing();
  startOrders();
  startPainting();
  startRoster();
  startTimeline();
}
