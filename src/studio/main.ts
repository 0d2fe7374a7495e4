import './styles/theme.css';
import './styles/layout.css';
import './styles/controls.css';
import './styles/messages.css';
import './styles/guide.css';
import './styles/shapes.css';
import { createBlendMode } from './modes/blend';
import { createDeformMode } from './modes/deform';
import { createRigMode } from './modes/rig';
import { createTransferMode } from './modes/transfer';
import { el } from './ui/controls';
import { docsLink } from './ui/header';
import { Studio } from './ui/studio';
import { followTheme } from './ui/theme';

function hasWebGl(): boolean {
  const context = el('canvas').getContext('webgl2');
  context?.getExtension('WEBGL_lose_context')?.loseContext();
  return context !== null;
}

followTheme();
if (hasWebGl()) {
  new Studio([
    { title: 'Rig', create: createRigMode },
    { title: 'Deform', create: createDeformMode },
    { title: 'Blend', create: createBlendMode },
    { title: 'Transfer', create: createTransferMode },
  ]);
} else {
  const advice = 'Turn on graphics acceleration in your browser’s settings, or try another browser.';
  document.body.append(
    el('main', 'dead-end', el('h1', '', 'The studio needs WebGL 2'), el('p', '', advice), docsLink()),
  );
  document.body.dataset.idle = 'true';
}
