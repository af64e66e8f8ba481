import type { ViewAction } from "../shared/messages";
import { h } from "./dom";
import { header } from "./header";
import { connect, session } from "./host";
import { Inspector } from "./inspector/inspector";
import { bindKeys } from "./keys";
import { followSides } from "./moment";
import { Plot } from "./plot/plot";
import { problemBanners } from "./problem";
import { sash } from "./sash";
import { Scene } from "./scene/scene";
import { defineSideColours } from "./theme";
import * as playback from "./transport/playback";
import { transport } from "./transport/transport";

defineSideColours();

const plot = new Plot();
const inspector = new Inspector({
  plot: (path, pathB) => plot.showField(path, pathB),
  highlight: (field) => scene.highlight(field),
});
const scene: Scene = new Scene((entity) => {
  inspector.state.search(entity);
  inspector.show("state");
});
const controls = transport();

const actions: Record<ViewAction, () => void> = {
  playPause: playback.playPause,
  stepForward: () => playback.stepBy(1),
  stepBack: () => playback.stepBy(-1),
  frameForward: () => playback.frameBy(1),
  frameBack: () => playback.frameBy(-1),
  goToStart: () => playback.seek(0),
  goToEnd: () => playback.seek(Infinity),
  goToStep: controls.editStep,
  goToDivergence() {
    playback.goToDivergence();
    const { verdict } = session.state.check;
    if (verdict?.outcome === "diverged") inspector.show(verdict.lines ? "lines" : "differences");
  },
  faster: () => playback.changeSpeed(1),
  slower: () => playback.changeSpeed(-1),
  toggleLoop: playback.toggleLoop,
  toggleFollow: playback.toggleFollow,
  showDoctor: () => inspector.show("doctor"),
  exportPlot: () => plot.export(),
};

bindKeys({
  " ": actions.playPause,
  arrowright: actions.stepForward,
  arrowleft: actions.stepBack,
  "shift+arrowright": actions.frameForward,
  "shift+arrowleft": actions.frameBack,
  home: actions.goToStart,
  end: actions.goToEnd,
  g: actions.goToStep,
  d: actions.goToDivergence,
  ">": actions.faster,
  "<": actions.slower,
  l: actions.toggleLoop,
  t: actions.toggleFollow,
  escape: () => playback.mover.cancel(),
  "/": () => {
    inspector.show("state");
    inspector.state.focusSearch();
  },
});

function isOneStep(): boolean {
  const { info, check } = session.state;
  const isReport = check.verdict?.outcome === "diverged" && check.verdict.compared.count === 0;
  return info?.log !== undefined && (info.firstStep === info.lastStep || isReport);
}

const main = h("main", { hidden: "" });
main.append(scene.element, sash(main), controls.element, inspector.element, plot.element);
document.body.append(header(actions.goToDivergence), problemBanners(() => inspector.show("log")), main);
session.changed.on(() => {
  main.hidden = !session.status;
  main.classList.toggle("no-scene", !session.status?.target?.capabilities.draw);
  main.classList.toggle("one-step", isOneStep());
  document.body.classList.toggle("failed", session.state.failure !== undefined);
});
session.asked.on((action) => actions[action]());
followSides();
playback.checkRestoredSteps();
connect();
