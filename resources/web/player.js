// Plays a recording, whose form is described in rlsim/drawing/web/recording.py. It only picks what to show.
"use strict";

const byId = (id) => document.getElementById(id);
const contents = JSON.parse(byId("contents").dataset.scenes);
const FRAME_MS = 450;

let scene; // the recording of the scene on screen
let place = 0; // its index
let clicks = 0; // how many of its reveals have been made
let moment = 0; // the index of the frame on the timeline
let tab = 0;
let picked = null; // the reader's choice in the poll
let moved = null; // the frame of the slider that has been moved, if any
let player = null; // the timer, while playing

const stage = () => scene.stages[clicks];
const lastClick = () => (scene.stages ? scene.stages.length - 1 : 0);
const lastMoment = () => stage().frames.length - 1;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A shadow root keeps the ids in one picture apart from those in the others.
function picture(number, label) {
  const holder = make("div");
  holder.setAttribute("role", "img");
  holder.setAttribute("aria-label", label);
  const svg = scene.pictures[number].map((shape) => scene.shapes[shape]).join("");
  holder.attachShadow({ mode: "open" }).innerHTML =
    `<style>svg { display: block; width: 100%; max-height: var(--tallest); font-kerning: none }</style>${svg}`;
  return holder;
}

async function unpack(index) {
  const text = atob(document.querySelectorAll("script.scene")[index].textContent);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function openScene(index) {
  if (!contents[index]) return;
  place = index;
  const opened = await unpack(index);
  if (place !== index) return; // the reader has turned on meanwhile
  pause();
  [scene, picked, clicks] = [opened, null, 0];
  byId("contents").value = index;
  byId("problem").textContent = scene.problem ?? "";
  byId("scene").hidden = !scene.stages;
  if (contents.length > 1 && location.protocol !== "about:") location.replace(`#${index + 1}`);
  if (!scene.stages) return showNavigation();
  byId("title").textContent = scene.title ?? "";
  byId("text").innerHTML = scene.text ?? "";
  byId("question").innerHTML = scene.question ?? "";
  const choices = (scene.poll?.choices ?? []).map((innerHTML, choice) =>
    make("button", { innerHTML, onclick: () => answer(choice) }));
  byId("choices").replaceChildren(...choices);
  openStage(0);
}

function openStage(count) {
  pause();
  clicks = count;
  tab = stage().tab;
  const tabs = stage().tabs.map((textContent, index) => make("button", { textContent, onclick: () => openTab(index) }));
  byId("tabs").replaceChildren(...(tabs.length > 1 ? tabs : []));
  byId("sliders").replaceChildren(...stage().sliders.map(slider));
  byId("settings").hidden = !stage().sliders.length;
  const hasFlips = stage().sliders.some(({ values }) => values.some((value) => value.flip));
  byId("slider-note").textContent = [
    hasFlips ? "A mark under a slider is a value at which the optimal policy changes." : "",
    stage().sliders.length > 1 ? "One slider moves at a time." : "",
  ].join(" ").trim();
  byId("transport").hidden = !lastMoment();
  byId("timeline").max = lastMoment();
  showWords();
  showNavigation();
  seek(stage().at);
  fitBoards();
}

function showNavigation() {
  byId("navigation").hidden = contents.length < 2 && !lastClick();
  byId("previous").setAttribute("aria-disabled", !place && !clicks);
  byId("next").setAttribute("aria-disabled", place === contents.length - 1 && clicks === lastClick());
  byId("next").textContent = clicks < lastClick() ? "Reveal" : "Next";
}

function showWords() {
  const poll = scene.poll;
  const right = clicks === lastClick() ? poll?.right : undefined;
  [...byId("choices").children].forEach((button, choice) => {
    button.setAttribute("aria-pressed", choice === picked);
    button.className = !right?.length ? "" : right.includes(choice) ? "right" : choice === picked ? "wrong" : "";
  });
  const said = scene.stages.slice(0, clicks + 1).map((each) => each.text);
  if (right) {
    const verdict = picked === null || !right.length ? "" : right.includes(picked) ? "Right." : "Not quite.";
    said.unshift(`${verdict && `<b>${verdict}</b>`} ${poll.reason}`.trim());
  } else if (picked !== null && !poll.right) said.push("The answer is not in this page.");
  byId("revealed").replaceChildren(...said.filter(Boolean).map((innerHTML) => make("p", { innerHTML })));
  byId("words").hidden = !(scene.title || scene.text || scene.question || poll || said.some(Boolean));
}

function answer(choice) {
  picked = choice;
  openStage(lastClick());
}

function slider({ title, values }, index) {
  const input = make("input", { type: "range", min: 0, max: values.length - 1 });
  input.setAttribute("aria-label", title);
  input.oninput = () => {
    pause();
    seek(stage().at, { index, at: input.valueAsNumber });
  };
  const marks = values.flatMap(({ flip }, at) => (flip ? [make("i", { style: `--at: ${at / (values.length - 1)}` })] : []));
  return make("label", {}, make("span", {}, title), make("output"), input, make("span", { className: "flips" }, ...marks));
}

function openTab(index) {
  tab = index;
  if (moved && !moved.tabs[tab]) seek(moment);
  else showFrame();
}

// Go to a moment of the run, with every slider at the scene's own value except the one that is `dragged`.
function seek(index, dragged = null) {
  moment = Math.min(Math.max(index, 0), lastMoment());
  moved = dragged && stage().sliders[dragged.index].values[dragged.at].frame;
  [...byId("sliders").children].forEach((label, each) => {
    const { values, own } = stage().sliders[each];
    const at = each === dragged?.index ? dragged.at : own;
    const input = label.querySelector("input");
    input.value = at;
    input.setAttribute("aria-valuetext", values[at].text);
    label.querySelector("output").textContent = values[at].text;
  });
  showFrame();
}

function showFrame() {
  const frame = moved ?? stage().frames[moment];
  if (!frame.tabs[tab]) tab = stage().tab;
  [...byId("tabs").children].forEach((button, index) => button.setAttribute("aria-pressed", index === tab));
  const boards = frame.tabs[tab].map(([caption, number]) =>
    make("figure", {}, make("figcaption", {}, caption), picture(number, caption || scene.title || document.title)));
  const columns = boards.length === 4 ? 2 : Math.min(boards.length, 3);
  byId("boards").style.setProperty("--columns", columns);
  byId("boards").style.setProperty("--rows", Math.ceil(boards.length / columns));
  byId("boards").replaceChildren(...boards);
  for (const key of ["progress", "message", "heading", "algorithm"]) byId(key).textContent = frame[key] ?? "";
  for (const key of ["details", "code"]) byId(key).innerHTML = frame[key] ?? "";
  for (const key of ["sketch", "curve"]) byId(key).replaceChildren(...(key in frame ? [picture(frame[key], `The ${key}`)] : []));
  byId("progress").hidden = !frame.tick && !lastMoment();
  byId("update").hidden = !frame.details;
  byId("listing").hidden = !frame.code;
  byId("curve").hidden = !("curve" in frame);
  byId("side").hidden = !stage().sliders.length && !stage().frames.some((each) => each.details || each.code || "curve" in each);
  const row = document.querySelector(".listing .current");
  row?.closest(".listing").scrollTo(0, row.offsetTop - 120);

  const skipped = moved || !moment ? 0 : frame.tick - stage().frames[moment - 1].tick - 1;
  byId("skipped").textContent = skipped > 0 ? `${skipped.toLocaleString("en")} update${skipped > 1 ? "s" : ""} skipped` : "";
  byId("timeline").value = moment;
  byId("timeline").setAttribute("aria-valuetext", frame.progress ?? "");
  byId("back").setAttribute("aria-disabled", !moment);
  byId("step").setAttribute("aria-disabled", moment === lastMoment());
}

// Let the pictures take the height that the words and the buttons leave.
function fitBoards() {
  const [canvas, boards] = [byId("canvas"), byId("boards")];
  const above = document.querySelector("header").offsetHeight + byId("words").offsetHeight;
  const taken = above + canvas.offsetHeight - boards.offsetHeight + (boards.children.length > 1 ? 80 : 32);
  boards.style.setProperty("--taken", `${taken}px`);
}

function step(by) {
  pause();
  seek(moment + by);
}

function pause() {
  clearInterval(player);
  player = null;
  byId("play").textContent = "Play";
  byId("update").setAttribute("aria-live", "polite");
}

function playOrPause() {
  if (player || !lastMoment()) return pause();
  seek(moment === lastMoment() ? 0 : moment + 1);
  player = setInterval(() => (moment < lastMoment() ? seek(moment + 1) : pause()), FRAME_MS);
  byId("play").textContent = "Pause";
  byId("update").setAttribute("aria-live", "off");
}

const next = () => (clicks < lastClick() ? openStage(clicks + 1) : openScene(place + 1));
const previous = () => (clicks ? openStage(clicks - 1) : openScene(place - 1));
const placeInAddress = () => (contents[location.hash.slice(1) - 1] ? location.hash.slice(1) - 1 : 0);

function onKey(event) {
  if (!scene || event.altKey || event.ctrlKey || event.metaKey) return;
  const keys = byId("navigation").hidden ? {} : { PageDown: next, PageUp: previous };
  if (scene.stages && !event.target.matches("input, select, .listing")) {
    Object.assign(keys, { ArrowRight: () => step(1), ArrowLeft: () => step(-1) });
  }
  if (scene.stages && !event.target.matches("select")) Object.assign(keys, { ".": () => step(1), ",": () => step(-1) });
  if (scene.stages && lastMoment() && !event.target.matches("button, select")) keys[" "] = playOrPause;
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
}

function listScenes() {
  let group = byId("contents");
  contents.forEach(({ title, chapter }, index) => {
    if (chapter !== (contents[index - 1]?.chapter ?? "")) {
      group = chapter ? byId("contents").appendChild(make("optgroup", { label: chapter })) : byId("contents");
    }
    group.append(new Option(`${index + 1}. ${title}`, index));
  });
}

byId("contents").onchange = (event) => openScene(Number(event.target.value));
byId("next").onclick = next;
byId("previous").onclick = previous;
byId("back").onclick = () => step(-1);
byId("step").onclick = () => step(1);
byId("play").onclick = playOrPause;
byId("timeline").oninput = (event) => step(event.target.valueAsNumber - moment);
addEventListener("keydown", onKey);
addEventListener("resize", () => scene?.stages && fitBoards());
addEventListener("hashchange", () => placeInAddress() !== place && openScene(placeInAddress()));
listScenes();
if (contents.length) openScene(placeInAddress());
else byId("problem").textContent = "This lesson has no scenes.";
