// All that the web actions use. They load it only when one of them runs.
export { click, setChecked } from './click.ts';
export { choose, selectOption } from './dropdown.ts';
export { pressKey } from './keyboard.ts';
export { hover } from './mouse.ts';
export { visit } from './navigate.ts';
export { isVisible, readAttribute, readText, waitForState } from './reading.ts';
export { runStep } from './run-step.ts';
export { scrapeList, scrapeTable } from './scrape.ts';
export { saveScreenshot } from './screenshot.ts';
export { scroll } from './scrolling.ts';
export { optionalTarget, parseSelector, parseTarget } from './selector/parse.ts';
export { switchTab } from './switch-tab.ts';
export { download, upload } from './transfer.ts';
export { typeText } from './typing.ts';
