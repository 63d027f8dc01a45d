-- The style sheet of a page. Charts take their colour from each path's own attribute.
return [[
* { box-sizing: border-box }
body { margin: 0; background: #f5f6f8; color: #1c2430; font: 15px/1.5 system-ui,sans-serif }
main { max-width: 1120px; margin: 0 auto; padding: 32px 16px; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px; line-height: 1.2 }
h2 { margin: 36px 0 0; font-size: 20px }
h3 { margin: 0; font-size: 15px }
p,footer { margin: 4px 0 0; color: #586374 }
footer { margin-top: 36px; font-size: 13px }
ul { margin: 8px 0 0; padding-left: 20px }
.grid { display: grid; gap: 14px; margin-top: 14px; grid-template-columns:
    repeat(auto-fill,minmax(min(var(--least),100%),1fr)) }
.card { min-width: 0; padding: 16px; background: #fff; border: 1px solid #e1e5eb; border-radius:
    10px; break-inside: avoid }
td p { margin: 0 }
.card p { font-size: 13px }
.tiles { --least: 150px; margin-top: 22px; grid-template-columns:
    repeat(auto-fit,minmax(var(--least),1fr)) }
.tiles b { display: block; font-size: 28px; line-height: 1.3; color: #0b5c94 }
.scroll { margin-top: 8px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums;
    overflow-wrap: normal }
th,td { padding: 5px 8px; text-align: left; border-bottom: 1px solid #edf0f4 }
th { color: #586374; font-size: 13px; font-weight: 600; vertical-align: bottom }
tr:last-child td { border: 0 }
.n { text-align: right } td.n { white-space: nowrap }
.strong td { font-weight: 600 }
.bar { position: relative; width: 40%; min-width: 70px }
.bar i,.bar u { position: absolute; top: 50%; height: 12px; margin-top: -6px; background: #4d9bcb;
    border-radius: 2px }
.bar u { height: 2px; margin-top: -1px; background: #1c2430 }
.dot { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50% }
figure { margin: 8px 0 0; color: #586374; font-size: 12px }
.frame { margin: 8px 10px 24px }
.frame>svg { display: block; width: 100%; height: 100%; overflow: visible }
figure text { fill: #586374 }
figure path { fill: none; vector-effect: non-scaling-stroke; stroke-linecap: round; stroke-linejoin:
    round }
figure .label { fill: #1c2430; stroke: #fff; stroke-width: 4px; paint-order: stroke; font-size:
    14px; font-weight: 700 }
figure .x { text-align: center }
figure.square { max-width: 560px; margin-inline: auto }
.key span { display: inline-block; margin: 6px 14px 0 0 }
@media(max-width:520px) { main { padding: 20px 10px } .card { padding: 12px } th,td { padding: 5px }
    figure .minor { display: none } }
@media print { body { background: #fff } * { print-color-adjust: exact } }
]]
